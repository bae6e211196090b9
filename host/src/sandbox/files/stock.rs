//! wasmtime-wasi's own functions on a folder, outside any guest's table. They resolve a path as the guest's call will.

use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::filesystem::{Descriptor, Dir, WasiFilesystemCtx, WasiFilesystemCtxView};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    DescriptorFlags, DescriptorStat, HostDescriptor, OpenFlags, PathFlags,
};

pub struct Folder {
    context: WasiFilesystemCtx,
    table: ResourceTable,
    index: u32,
}

impl Folder {
    pub fn new(folder: &Dir) -> FsResult<Self> {
        let mut table = ResourceTable::new();
        let index = table.push(Descriptor::Dir(folder.clone()))?.rep();
        Ok(Self { context: WasiFilesystemCtx::default(), table, index })
    }

    pub async fn stat(&mut self, path: &str, flags: PathFlags) -> FsResult<DescriptorStat> {
        let (mut view, folder) = self.view();
        view.stat_at(folder, flags, path.into()).await
    }

    /// The number that preview 1 gives as an entry's inode.
    pub async fn inode(&mut self, name: &str) -> FsResult<u64> {
        let (mut view, folder) = self.view();
        Ok(view.metadata_hash_at(folder, PathFlags::empty(), name.into()).await?.lower)
    }

    pub async fn own_inode(&mut self) -> FsResult<u64> {
        let (mut view, folder) = self.view();
        Ok(view.metadata_hash(folder).await?.lower)
    }

    pub async fn open_folder(&mut self, path: &str) -> FsResult<Descriptor> {
        let (mut view, folder) = self.view();
        let opened = view.open_at(folder, PathFlags::empty(), path.into(), OpenFlags::DIRECTORY, DescriptorFlags::READ);
        let opened = opened.await?;
        Ok(self.table.delete(opened)?)
    }

    fn view(&mut self) -> (WasiFilesystemCtxView<'_>, Resource<Descriptor>) {
        (WasiFilesystemCtxView { ctx: &mut self.context, table: &mut self.table }, Resource::new_borrow(self.index))
    }
}
