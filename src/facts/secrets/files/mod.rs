//! Which files hold secrets, how they are found beneath a folder, and how they are read.

mod beneath;
mod class;
mod holder;

pub use beneath::{Cache, is_foreign, paths_beneath, settled_date, tracked_beneath, with_holders_only};
pub use class::{
    Class, aims_at_credentials, classify, is_credential_file, is_credentials, is_source, lies_above_stores,
};
pub use holder::{Contents, Holder, is_missing, is_tracked};

pub mod listed {
    include!(concat!(env!("OUT_DIR"), "/secret-files.rs"));
}
