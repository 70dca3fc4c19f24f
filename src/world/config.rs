//! What the user's `config.yaml` and `programs/` say, as plain data. `load` reads the files.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::shell::programs::Programs;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Config {
    pub programs: Arc<Programs>,
    pub secrets: SecretLists,
    pub losses: LossLists,
    pub tests: TestLists,
    pub undo: UndoLimits,
    pub log: LogDetail,
}

/// Additions to the shipped lists of secrets, and exceptions from them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SecretLists {
    /// Credentials files, as lines of a `.gitignore`.
    pub files: Vec<String>,
    pub not_files: Vec<String>,
    /// Names of variables and settings, which may hold `*`.
    pub names: Vec<String>,
    pub not_names: Vec<String>,
    /// A regex for each form of token, by the name that its mark gets.
    pub tokens: BTreeMap<String, String>,
    /// Shipped forms, by the names of their marks.
    pub not_tokens: Vec<String>,
}

/// Paths as lines of a `.gitignore`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LossLists {
    /// Unsaved work, even if git ignores it or it has a build folder's name.
    pub precious: Vec<String>,
    /// Never a loss.
    pub disposable: Vec<String>,
}

/// Additions to the shipped names of tests and of checkers' settings, and exceptions, as lines of a `.gitignore`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TestLists {
    pub files: Vec<String>,
    pub not_files: Vec<String>,
    pub settings: Vec<String>,
    pub not_settings: Vec<String>,
}

/// How long copies are kept, and how much room they may take.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UndoLimits {
    pub days: u32,
    pub total_mib: u32,
    pub file_mib: u32,
}

impl Default for UndoLimits {
    fn default() -> UndoLimits {
        UndoLimits { days: 14, total_mib: 1024, file_mib: 100 }
    }
}

/// What `steerhook log` lists.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogDetail {
    /// Blocks, questions, warnings, redactions and losses.
    #[default]
    Notable,
    /// Every call.
    All,
}
