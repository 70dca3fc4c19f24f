//! Patches, as the files that they change.
