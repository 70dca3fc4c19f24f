//! The SQL and the inline code that a call runs.

use super::Call;

impl Call {
    pub fn sql(&self) -> Vec<String> {
        Vec::new()
    }

    pub fn inline_code(&self) -> Vec<String> {
        Vec::new()
    }
}
