//! The checks before a guest's file operations: that it opens nothing that could block, and stays within `disk`.
//! One that finds the disk full traps.

use wasmtime_wasi::filesystem::{Dir, File};
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorStat, DescriptorType, ErrorCode, OpenFlags, PathFlags};
use wasmtime_wasi::p2::{FsError, FsResult};

use super::handles::{Area, file_of};
use super::open::Files;
use super::stock::Folder;
use crate::grants::{self, PathUse};
use crate::sandbox::disk::{self, ENTRY_BYTES, Growth};
use crate::sandbox::end::DiskFull;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Rename,
    Link,
}

pub fn use_of_open(how: OpenFlags, writes: bool) -> PathUse {
    match how.contains(OpenFlags::DIRECTORY) {
        true => PathUse::List,
        false if writes || how.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE) => PathUse::Change,
        false => PathUse::Read,
    }
}

impl Files {
    /// wasmtime-wasi has no way to open without waiting. What becomes a FIFO after this look costs a thread, as a hung mount does.
    pub async fn before_open(
        &self,
        base: &Dir,
        path: &str,
        lookup: PathFlags,
        (how, used): (OpenFlags, PathUse),
    ) -> FsResult<Growth<'_>> {
        self.admit(base, path, used)?;
        self.close_unused().await;
        let area = self.area(&base.dir);
        if how.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE) || area == Area::Shipped {
            return self.make_room(base, path).await;
        }
        match stat(base, path, lookup).await.map(|found| found.type_) {
            None if how.contains(OpenFlags::CREATE) && area.counts_against_disk() => self.grow(ENTRY_BYTES).await,
            None | Some(DescriptorType::RegularFile | DescriptorType::Directory | DescriptorType::SymbolicLink) => {
                Ok(Growth::default())
            }
            Some(_) if how.contains(OpenFlags::DIRECTORY) => Err(ErrorCode::NotDirectory.into()),
            Some(_) => {
                self.refuse(path, |path| Some(grants::special_file_refusal(&self.config, path)));
                Err(ErrorCode::NotPermitted.into())
            }
        }
    }

    /// For an entry that is made only if its name is free.
    pub async fn before_create(&self, base: &Dir, path: &str) -> FsResult<Growth<'_>> {
        self.admit(base, path, PathUse::Change)?;
        self.make_room(base, path).await
    }

    async fn make_room(&self, base: &Dir, path: &str) -> FsResult<Growth<'_>> {
        let bytes = if self.area(&base.dir).counts_against_disk() { ENTRY_BYTES } else { 0 };
        match self.quota.try_grow(bytes).await {
            Some(growth) => Ok(growth),
            None if stat(base, path, PathFlags::empty()).await.is_some() => Ok(Growth::default()),
            None => self.grow(bytes).await,
        }
    }

    pub async fn before_move(&self, kind: Move, from: (&Dir, &str), to: (&Dir, &str)) -> FsResult<Growth<'_>> {
        self.admit(from.0, from.1, if kind == Move::Link { PathUse::Read } else { PathUse::Change })?;
        self.admit(to.0, to.1, PathUse::Change)?;
        let (source, target) = (self.area(&from.0.dir), self.area(&to.0.dir));
        if from.0.perms.write_not_permitted() || !target.counts_against_disk() {
            return Ok(Growth::default());
        }
        if source == Area::Mount {
            let bytes = self.size_at(from).await.saturating_sub(self.size_at(to).await);
            return self.grow(bytes).await;
        }
        if kind == Move::Link {
            // Two leaves at once could wait for each other behind a measure.
            drop(self.make_room(to.0, to.1).await?);
        }
        let is_shared = (source, target) == (Area::Tmp, Area::Kept);
        Ok(if is_shared { self.quota.share(self.size_at(from).await).await } else { Growth::default() })
    }

    /// An `offset` of `None` appends.
    pub async fn before_write(&self, file: &File, offset: Option<u64>, bytes: usize) -> Result<Growth<'_>, DiskFull> {
        if !self.counts_against_disk(file) {
            return Ok(Growth::default());
        }
        match self.quota.try_grow(disk::of_write_at_most(&file.file, offset, bytes as u64)).await {
            Some(growth) => Ok(growth),
            None => self.grow_or_refuse(disk::of_write(&file.file, offset, bytes as u64)).await,
        }
    }

    pub async fn before_resize(&self, file: &File, length: u64) -> FsResult<Growth<'_>> {
        self.grow(if self.counts_against_disk(file) { disk::of_resize(&file.file, length) } else { 0 }).await
    }

    async fn grow(&self, bytes: u64) -> FsResult<Growth<'_>> {
        self.grow_or_refuse(bytes).await.map_err(FsError::trap)
    }

    async fn grow_or_refuse(&self, bytes: u64) -> Result<Growth<'_>, DiskFull> {
        self.quota.grow(bytes, &self.jobs, || self.counted()).await
    }

    async fn size_at(&self, (base, path): (&Dir, &str)) -> u64 {
        let Some(found) = stat(base, path, PathFlags::empty()).await else { return 0 };
        if found.type_ == DescriptorType::Directory
            && let Some(mut base) = Folder::new(base).ok()
            && let Some(folder) = base.open_folder(path).await.ok()
        {
            return self.jobs.run(move || disk::of_folder(file_of(&folder))).await;
        }
        disk::of_file(found.size)
    }
}

async fn stat(base: &Dir, path: &str, lookup: PathFlags) -> Option<DescriptorStat> {
    let mut base = Folder::new(base).ok()?;
    base.stat(path, lookup).await.ok()
}
