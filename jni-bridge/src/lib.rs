//! The native methods of `dev.ginrs.bridge.Native`.
//!
//! Rust never calls into Java. The Java thread that started a run polls it for events, so the host is served on that
//! thread, no Rust thread is ever attached to the JVM, and Java notices an interrupt between two polls.

mod nested_build;
mod running;

use std::time::Duration;

use jni::errors::{Result, ThrowRuntimeExAndDefault};
use jni::objects::{JClass, JString};
use jni::sys::jlong;
use jni::{Env, EnvUnowned};
use running::Running;

/// Every export goes through here, so that a panic becomes an exception and never takes the build's JVM down.
fn export<'local, T: Default + 'local>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T>,
) -> T {
    env.with_env(body).resolve::<ThrowRuntimeExAndDefault>()
}

/// A run that Java owns from `start` to `close`, and uses from one thread.
type Handle = jlong;

#[unsafe(no_mangle)]
extern "system" fn Java_dev_ginrs_bridge_Native_start(env: EnvUnowned, _: JClass, request: JString) -> Handle {
    export(env, |env| Ok(Box::into_raw(Box::new(Running::start(request.try_to_string(env)?))) as Handle))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_ginrs_bridge_Native_poll<'local>(
    env: EnvUnowned<'local>,
    _: JClass,
    run: Handle,
    millis: jlong,
) -> JString<'local> {
    // SAFETY: see `Handle`.
    let run = unsafe { &mut *(run as *mut Running) };
    export(env, |env| {
        let patience = Duration::from_millis(millis.try_into().expect("a time to wait is not negative"));
        run.poll(patience).map_or(Ok(JString::default()), |event| env.new_string(event))
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_ginrs_bridge_Native_answer(
    env: EnvUnowned,
    _: JClass,
    run: Handle,
    answer: JString,
) {
    // SAFETY: see `Handle`.
    let run = unsafe { &mut *(run as *mut Running) };
    export(env, |env| answer.try_to_string(env).map(|answer| run.answer(answer)))
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_ginrs_bridge_Native_cancel(env: EnvUnowned, _: JClass, run: Handle) {
    // SAFETY: see `Handle`.
    let run = unsafe { &*(run as *const Running) };
    export(env, |_| {
        run.cancel();
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_dev_ginrs_bridge_Native_close(env: EnvUnowned, _: JClass, run: Handle) {
    // SAFETY: see `Handle`.
    let run = unsafe { Box::from_raw(run as *mut Running) };
    export(env, |_| {
        run.close();
        Ok(())
    })
}
