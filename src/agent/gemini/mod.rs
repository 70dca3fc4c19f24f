//! Gemini's formats.
