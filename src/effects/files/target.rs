//! What a command says about one file or set of files, and what that stands for on the disk.
//!
//! `mv *.md docs` has two targets with one [`Origin`], the glob, and one [`Destination`]. The one is the files that
//! move away, and the other is the same files as they arrive in `docs`.

use std::cell::OnceCell;
use std::rc::Rc;

use super::beneath::Reach;
use super::listing::{Listing, Source};
use super::name::{Hit, Hits, Name, Place};
use super::{File, Via};
use crate::effects::Call;
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{Ignored, Kind, Untracked};

/// One word, redirection or listing of a command, as the command gives it.
#[derive(Clone)]
pub struct Target {
    /// `Replace` or `Append` even where nothing is there yet; its files say `Create` then.
    pub change: Change,
    pub via: Via,
    /// It reaches beneath a folder.
    pub recursive: bool,
    pub word: String,
    /// Absolute, with a closing `/` and globs as written, and `*` for a part that is not known. A listing is a
    /// glob too, such as `/a/**/*.log`. `None` if it could be anywhere.
    pub path: Option<String>,
    /// `path` is a glob.
    pub glob: bool,
    /// It is on another machine or in a container, so it has no files here.
    pub remote: bool,
    /// Each file is a copy of this one, with a path of its own.
    model: File,
    origin: Rc<Origin>,
    /// For a move, where its files go. With any other change, they are the files that arrive there.
    destination: Option<Destination>,
    found: OnceCell<Vec<File>>,
}

/// Where a target's paths come from. The two ends of a move share one.
pub(super) struct Origin {
    pub given: Given,
    pub place: Place,
    hits: OnceCell<Hits>,
}

pub(super) enum Given {
    Name(Name),
    Listed(Box<Listing>),
    /// Files that cannot be known, such as those that an unknown program feeds to `xargs`.
    Unknown,
}

/// Absolute paths.
#[derive(Clone)]
pub(super) enum Destination {
    Exactly(String),
    /// A folder, in which each source keeps its name.
    Into(String),
}

impl Destination {
    pub fn of(&self, source: &str) -> String {
        match self {
            Destination::Exactly(path) => path.clone(),
            Destination::Into(folder) => paths::join(folder, paths::basename(source)),
        }
    }
}

impl Origin {
    pub fn new(given: Given, place: &Place) -> Rc<Origin> {
        Rc::new(Origin { given, place: place.clone(), hits: OnceCell::new() })
    }

    pub fn name(&self) -> Option<&Name> {
        if let Given::Name(name) = &self.given { Some(name) } else { None }
    }

    pub fn hits(&self, call: &Call) -> &Hits {
        self.hits.get_or_init(|| match &self.given {
            Given::Name(name) if !self.place.remote => name.hits(call, &self.place),
            Given::Listed(listing) if !self.place.remote => listing.hits(call, &self.place),
            _ => Hits { list: Vec::new(), partial: true },
        })
    }

    /// As in [`Target::path`].
    pub fn path(&self) -> Option<String> {
        match &self.given {
            Given::Name(name) => name.absolute(&self.place),
            Given::Listed(listing) => listing.as_glob()?.absolute(&self.place),
            Given::Unknown => None,
        }
    }

    pub fn is_guessed(&self) -> bool {
        self.name().map_or(!self.place.known, |name| name.is_guessed(&self.place))
    }
}

impl Target {
    pub(super) fn new(mut model: File, origin: Rc<Origin>, destination: Option<Destination>) -> Target {
        let (word, via, descends) = match &origin.given {
            Given::Name(name) => (name.text.clone(), if name.glob { Via::Glob } else { Via::Name }, false),
            Given::Listed(listing) => (listing.root.text.clone(), Via::Listing, *listing.depths.end() > 1),
            Given::Unknown => (String::new(), Via::Listing, false),
        };
        if model.via == Via::Name {
            model.via = via;
        }
        model.guessed |= origin.is_guessed();
        let (mut path, mut glob) = (origin.path(), origin.name().is_none_or(|name| name.glob || !name.known));
        if let Some(destination) = destination.as_ref().filter(|_| model.change != Change::Move) {
            glob &= matches!(destination, Destination::Into(_));
            path = Some(destination.of(origin.name().map(Name::starred).or(path).as_deref().unwrap_or("*")));
        }
        let (change, via, recursive, remote) =
            (model.change, model.via, model.recursive || descends, origin.place.remote);
        Target { change, via, recursive, word, path, glob, remote, model, origin, destination, found: OnceCell::new() }
    }

    /// The files that it stands for now, without what lies beneath folders. A glob that matches nothing is kept as
    /// written, and so is a word whose value is not known. Devices and remote files are left out.
    pub fn files(&self, call: &Call) -> &[File] {
        self.found.get_or_init(|| {
            let mut files: Vec<File> = self.origin.hits(call).list.iter().map(|hit| self.file(hit)).collect();
            // Whatever arrives, it arrives in that folder.
            if let (Some(destination), Given::Unknown) = (&self.destination, &self.origin.given)
                && self.change != Change::Move
            {
                let model = File { guessed: true, ..self.model.clone() };
                files.push(model.at(&*call.host.files, destination.of("*"), None));
            }
            files.extend(files.iter().filter_map(|file| self.reached_through(file)).collect::<Vec<_>>());
            files.retain(|file| !file.path.starts_with("/dev/") || file.path.starts_with("/dev/shm/"));
            files
        })
    }

    /// The file on the real disk that it comes to by way of a link, a copy or a move of the same line.
    fn reached_through(&self, file: &File) -> Option<File> {
        let disk = &self.origin.place.disk;
        let linked = disk.through_links(&file.given, !file.takes_link() || file.given.ends_with('/'));
        let reached = (!file.writes).then(|| disk.origin(&file.given)).flatten().or(linked)?;
        Some(File { walked_from: None, change: self.change, ..file.clone() }.at(disk, reached, None))
    }

    /// Whether [`Target::files`] are surely all.
    pub fn is_complete(&self, call: &Call) -> bool {
        !self.origin.hits(call).partial && !self.model.guessed
    }

    /// Which files of a folder that was not entered it may stand for.
    fn reach(&self) -> Reach {
        let takes_ignored = match &self.origin.given {
            Given::Listed(it) => {
                matches!(it.source, Source::Disk(Ignored::Last) | Source::Untracked(Untracked::WithIgnored))
            }
            _ => true,
        };
        let names = self.origin.path().iter().map(|glob| paths::basename(glob).to_owned()).collect();
        Reach { names, takes_folders: self.model.recursive, takes_ignored, ignore_file: None }
    }

    fn file(&self, hit: &Hit) -> File {
        let (mut model, disk) = (self.model.clone(), &self.origin.place.disk);
        if hit.unseen {
            model.via = Via::Unseen;
            model.reach = Some(Rc::new(self.reach()));
        }
        match self.destination.as_ref().map(|destination| destination.of(&hit.given)) {
            None => model.walked_from = hit.walked_from.filter(|_| hit.kind.is_some()),
            Some(new_path) if self.change == Change::Move => model.moved_to = Some(paths::normalize(&new_path)),
            Some(new_path) => {
                model.source = Some(paths::normalize(&hit.given));
                model.recursive &= hit.kind != Some(Kind::File);
                return model.at(disk, new_path, None);
            }
        }
        model.at(disk, hit.given.clone(), hit.kind)
    }
}
