//! The parts of a request, as routes and pages take them. Each answers a malformed one in its own way.

use std::sync::Arc;

use axum::{
    Json,
    extract::{
        Path, Query, State,
        rejection::{JsonRejection, PathRejection, QueryRejection},
    },
};

use crate::{error::ApiError, gateway::Gateway};

pub(crate) type Shared = State<Arc<Gateway>>;
pub(crate) type Body<T> = Result<Json<T>, JsonRejection>;
pub(crate) type Params<T> = Result<Path<T>, PathRejection>;
pub(crate) type Options<T> = Result<Query<T>, QueryRejection>;
pub(crate) type Answer<T> = Result<Json<T>, ApiError>;
