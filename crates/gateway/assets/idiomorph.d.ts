// The package has its types under another name than its module.
declare module "*/idiomorph.esm.js" {
  export { Idiomorph } from "idiomorph";
}
