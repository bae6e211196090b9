//! `poll_oneoff`, where a file is always ready to be read, as in POSIX.
//!
//! The stock call would start a read of each file on a thread, and leave those behind when anything else is ready.

use wasmtime::Caller;
use wasmtime_wasi::p1::types::{Clockid, Errno, Eventtype};
use wasmtime_wasi::p1::wasi_snapshot_preview1 as stock;
use wiggle::GuestMemory::Unshared;

use super::descriptors::Descriptors;
use super::memory::{SUCCESS, address, bytes, load_i32, store_count};
use super::state::{State, enter};
use crate::sandbox::limits::HANDLES;

/// Both begin with the guest's own 8 bytes, which an event repeats.
type Subscription = [u8; 48];
type Event = [u8; 32];
const USERDATA_BYTES: usize = 8;
const SUBSCRIPTION_KIND: usize = 8;
/// A descriptor or a clock.
const SUBSCRIPTION_SUBJECT: usize = 16;
const EVENT_KIND: usize = 10;
const EVENT_READABLE_BYTES: usize = 16;

pub async fn poll_oneoff(
    mut caller: Caller<'_, State>,
    (list, events, count, result): (i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    // Each takes a handle, so the stock call gets no further than this.
    let length = address(count).min(*HANDLES) * size_of::<Subscription>();
    let Some(asked) = bytes(memory, list, length) else { return Ok(Errno::Fault as i32) };
    let asked: &[Subscription] = asked.as_chunks().0;
    if !asked.iter().any(|subscription| reads_a_file(subscription, &state.descriptors)) {
        return stock::poll_oneoff(&mut state.wasi, &mut Unshared(memory), list, events, count, result).await;
    }
    let ready = match Box::pin(poll_with_files(state, asked)).await? {
        Ok(ready) => ready,
        Err(errno) => return Ok(errno),
    };
    let room = memory.get_mut(address(events)..).and_then(|rest| rest.get_mut(..size_of_val(&*ready)));
    let Some(room) = room else { return Ok(Errno::Fault as i32) };
    room.copy_from_slice(ready.as_flattened());
    Ok(store_count(memory, result, ready.len()))
}

/// Gives the stock call a copy of the list, with a timer that has run out in place of each file.
async fn poll_with_files(state: &mut State, asked: &[Subscription]) -> wasmtime::Result<Result<Vec<Event>, i32>> {
    let events = size_of_val(asked);
    let result = events + asked.len() * size_of::<Event>();
    let mut scratch = vec![0; result + 2 * size_of::<u64>()];
    let padding = scratch.as_ptr().addr().wrapping_neg() % size_of::<u64>();
    let scratch = &mut scratch[padding..];
    for ((copy, subscription), index) in scratch.as_chunks_mut().0.iter_mut().zip(asked).zip(0_u64..) {
        if reads_a_file(subscription, &state.descriptors) {
            (copy[SUBSCRIPTION_KIND], copy[SUBSCRIPTION_SUBJECT]) = (Eventtype::Clock as u8, Clockid::Monotonic as u8);
        } else {
            *copy = *subscription;
        }
        copy[..USERDATA_BYTES].copy_from_slice(&index.to_le_bytes());
    }
    let (count, result) = (asked.len() as i32, result as i32);
    let errno = stock::poll_oneoff(&mut state.wasi, &mut Unshared(scratch), 0, events as i32, count, result).await?;
    if errno != SUCCESS {
        return Ok(Err(errno));
    }
    let ready = scratch[events..].as_chunks().0.iter().take(load_i32(scratch, result).map_or(0, address));
    let restore = |&(mut event): &Event| {
        let subscription = asked.get(address(load_i32(&event, 0)?))?;
        event[..USERDATA_BYTES].copy_from_slice(&subscription[..USERDATA_BYTES]);
        if reads_a_file(subscription, &state.descriptors) {
            (event[EVENT_KIND], event[EVENT_READABLE_BYTES]) = (Eventtype::FdRead as u8, 1);
        }
        Some(event)
    };
    Ok(Ok(ready.filter_map(restore).collect()))
}

fn reads_a_file(subscription: &Subscription, descriptors: &Descriptors) -> bool {
    subscription[SUBSCRIPTION_KIND] == Eventtype::FdRead as u8
        && load_i32(subscription, SUBSCRIPTION_SUBJECT as i32).is_some_and(|fd| descriptors.file(fd).is_some())
}
