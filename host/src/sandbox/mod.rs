//! Runs components. This is the only module that names wasmtime.

mod call;
mod code_store;
mod compiler;
mod engine;
mod guest;
mod outcome;
mod report;
mod wasi;

use std::sync::Arc;

use anyhow::{Result, anyhow};
use wasmtime::component::{Component, HasSelf, Linker};

pub use call::{
    Call, DEFAULT_FUEL_PER_MS, DEFAULT_MEMORY_LIMIT, DEFAULT_TIMEOUT_MS, FUEL_SLICE, Limits,
};
pub use code_store::CodeStore;
pub use compiler::{Compiler, WORKER_COMMAND, compile_worker, precompile};
pub use engine::{Cpu, Workload};
pub use outcome::{Failure, Outcome, Report, Usage};

use crate::budget::Lease;
use crate::package::Package;
use guest::Guest;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../wit",
        world: "validator",
        exports: { default: async },
        ownership: Borrowing { duplicate_if_necessary: true },
    });
}

pub struct Sandbox {
    linker: Linker<Guest>,
    store: CodeStore,
    slots: usize,
}

/// A plugin that is ready to be called.
pub struct Code {
    instance: bindings::ValidatorPre<Guest>,
    /// Pays for code that lives in memory because no file could hold it.
    _resident: Option<Lease>,
}

impl Sandbox {
    pub fn new(workload: Workload, store: CodeStore) -> Result<Self> {
        let (engine, slots) = engine::for_running(workload)?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        bindings::Validator::add_to_linker::<_, HasSelf<_>>(&mut linker, |guest| guest)?;
        Ok(Self { linker, store, slots })
    }

    /// How many calls may run at once. The caller must keep to it.
    pub fn slots(&self) -> usize {
        self.slots
    }

    /// Loads code that was compiled before, if there is any.
    pub fn load_compiled(&self, package: &Package) -> Option<Result<Arc<Code>>> {
        self.store.find(self.linker.engine(), package).map(|component| self.link(&component, None))
    }

    /// Loads a plugin, compiling it if need be.
    pub async fn load(&self, package: &Package, compiler: &Compiler) -> Result<Arc<Code>> {
        if let Some(code) = self.load_compiled(package) {
            return code;
        }
        let engine = self.linker.engine();
        let (native, _working_memory) = compiler.compile(engine, package).await?;
        if let Some(component) = self.store.keep(engine, package, &native) {
            return self.link(&component, None);
        }
        let resident = compiler.keep_in_memory(package, native.len())?;
        // SAFETY: these bytes came straight from this binary's own compiler.
        self.link(&unsafe { Component::deserialize(engine, &native) }?, resident)
    }

    fn link(&self, component: &Component, resident: Option<Lease>) -> Result<Arc<Code>> {
        let instance = self.linker.instantiate_pre(component).and_then(bindings::ValidatorPre::new).map_err(|error| {
            anyhow!("it does not fit the world vetbox:validator, which offers only its `host` and WASI 0.2: {error:#}")
        })?;
        Ok(Arc::new(Code { instance, _resident: resident }))
    }
}
