"""The folders and the environment in which a page's commands run, apart from the user's own keys and settings."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .shell import Shell

# What sample output shows in place of the temporary home folder.
SHOWN_HOME = "/home/you"
# forge accepts only URLs, so git is configured to read this one as the source tree.
REPOSITORY_URL = "https://example.invalid/owner/turngrid"
PRIVATE_PREFIXES = ("ETH_", "OPENAI_", "FOUNDRY_", "TURNGRID_", "XDG_STATE_HOME")


@dataclass(frozen=True)
class Sandbox:
    repository: Path
    binary: Path
    scratch: Path

    @property
    def home(self) -> Path:
        return self.scratch / "page" / "home"

    def open_shell(self, in_clone: bool) -> Shell:
        """Starts a shell in an empty home folder, or in a fresh clone of HEAD."""
        page = self.home.parent
        shutil.rmtree(page, ignore_errors=True)
        self.home.mkdir(parents=True)
        (page / "turngrid").symlink_to(self.binary)
        folder = self.home
        if in_clone:
            # The spaces let a page that tests the bytecode lock show that the path does not change the bytecode.
            folder = self.home / "a fresh clone"
            subprocess.run(["git", "clone", "--quiet", self.repository, folder], check=True)
        return Shell(folder, self._environment(programs=page), logs=page)

    def as_shown(self, output: str) -> str:
        return output.replace(str(self.home), SHOWN_HOME)

    def _environment(self, programs: Path) -> dict[str, str]:
        real_home = Path.home()
        foundry = self.repository.glob("node_modules/@foundry-rs/*-*/bin")
        caches_and_settings = {
            "CARGO_HOME": real_home / ".cargo",
            "RUSTUP_HOME": real_home / ".rustup",
            "XDG_CACHE_HOME": real_home / ".cache",
            "XDG_CONFIG_HOME": real_home / ".config",
            "npm_config_cache": real_home / ".npm",
            "npm_config_userconfig": real_home / ".npmrc",
        }
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(PRIVATE_PREFIXES)}
        overrides = {
            "HOME": self.home,
            "PATH": os.pathsep.join(map(str, [programs, *foundry, os.environ["PATH"]])),
            "NO_COLOR": "1",
            "CARGO_TARGET_DIR": self.scratch / "target",
            "TURNGRID_SOLC_CACHE": self.repository / "target/solc",
            # forge would download the same version of solc.
            "FOUNDRY_SOLC": self.repository / "crates/build/solc.cjs",
            "FOUNDRY_OFFLINE": "true",
            "TURNGRID_REPO": self.repository,
            "TURNGRID_URL": REPOSITORY_URL,
        }
        environment = {**caches_and_settings, **inherited, **overrides, **self._git_settings()}
        return {name: str(value) for name, value in environment.items()}

    def _git_settings(self) -> dict[str, str]:
        settings = {
            f"url.file://{self.repository}.insteadOf": REPOSITORY_URL,
            "protocol.file.allow": "always",
            "init.defaultBranch": "main",
            "user.name": "Reader",
            "user.email": "reader@example.invalid",
        }
        variables = {"GIT_CONFIG_COUNT": str(len(settings))}
        for index, (key, value) in enumerate(settings.items()):
            variables[f"GIT_CONFIG_KEY_{index}"] = key
            variables[f"GIT_CONFIG_VALUE_{index}"] = value
        return variables
