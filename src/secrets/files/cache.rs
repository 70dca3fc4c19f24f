//! A file of the cache, for what was listed beneath one folder. One that is damaged or unwritable loses only time.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::host::{Host, disk};

const MAX_CACHE: u64 = 16 << 20;

/// `None` where nothing is kept, as in the made-up world of examples.
pub struct Cache(Option<PathBuf>);

impl Cache {
    /// What counts as a holder depends on the home folder and on the version, so the name does too.
    pub fn of(host: &Host, folder: &str, purpose: &str) -> Cache {
        let key = [env!("CARGO_PKG_VERSION"), host.files.home().unwrap_or_default(), folder, purpose].join("\0");
        let name = format!("folders/{:032x}", xxhash_rust::xxh3::xxh3_128(key.as_bytes()));
        let is_on_disk = host.files.changed_at(folder).is_some();
        Cache(disk::cache_folder().filter(|_| is_on_disk).map(|cache| cache.join(name)))
    }

    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = disk::read(self.0.as_ref()?, MAX_CACHE).ok()?;
        let (checksum, body) = bytes.split_first_chunk()?;
        let is_whole = u64::from_le_bytes(*checksum) == xxhash_rust::xxh3::xxh3_64(body);
        if is_whole { postcard::from_bytes(body).ok() } else { None }
    }

    pub fn save(&self, value: &impl Serialize) {
        let (Some(path), Ok(body)) = (&self.0, postcard::to_allocvec(value)) else { return };
        if let Some(folder) = path.parent().filter(|_| !path.exists()) {
            let _ = disk::create_private(folder);
            disk::sweep(folder);
        }
        let _ = disk::save_private(path, &[&xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes(), &body[..]].concat());
    }
}
