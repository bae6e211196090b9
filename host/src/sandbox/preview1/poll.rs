//! `poll_oneoff` for a list with a file or an HTTP request in it.
//!
//! The stock call knows no request. It would start a read of each file on a thread, and leave those behind
//! when anything else is ready. Here a file is always ready, as in POSIX.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::time::Instant;
use wasmtime::Caller;
use wasmtime_wasi::p1::types::{Clockid, Errno, Eventtype, Subclockflags};
use wasmtime_wasi::p1::wasi_snapshot_preview1::{self as stock, WasiSnapshotPreview1};
use wiggle::GuestMemory::Unshared;

use super::memory::{address, bytes, store_count};
use super::state::{State, enter};
use crate::sandbox::limits::HANDLES;

/// Both begin with the guest's own 8 bytes, which an event repeats.
type Subscription = [u8; 48];
type Event = [u8; 32];
const USERDATA_BYTES: usize = 8;
const SUBSCRIPTION_KIND: usize = 8;
/// A descriptor or a clock.
const SUBSCRIPTION_SUBJECT: usize = 16;
const SUBSCRIPTION_TIME: usize = 24;
const SUBSCRIPTION_FLAGS: usize = 40;
const EVENT_KIND: usize = 10;
const EVENT_READY_BYTES: usize = 16;

/// Each request may be awaited both ways, besides all that the stock call would take.
const MORE_THAN_HANDLES: usize = 512;
const STDIN: i32 = 0;
const STDOUT: i32 = 1;

#[derive(Clone, Copy)]
enum Awaited {
    /// `None` for a time that will never come.
    Time(Option<Instant>),
    Reading(i32),
    Writing(i32),
}

pub async fn poll_oneoff(
    mut caller: Caller<'_, State>,
    (list, events, count, result): (i32, i32, i32, i32),
) -> wasmtime::Result<i32> {
    let (memory, state) = enter(&mut caller)?;
    let looked_at = address(count).min(*HANDLES + MORE_THAN_HANDLES);
    let Some(asked) = bytes(memory, list, looked_at * size_of::<Subscription>()) else {
        return Ok(Errno::Fault as i32);
    };
    let asked: &[Subscription] = asked.as_chunks().0;
    let is_ours = |subscription: &Subscription| {
        let fd = subject(subscription);
        subscription[SUBSCRIPTION_KIND] != Eventtype::Clock as u8
            && (state.requests.has(fd) || state.descriptors.file(fd).is_some())
    };
    if !asked.iter().any(is_ours) {
        return Box::pin(stock::poll_oneoff(&mut state.wasi, &mut Unshared(memory), list, events, count, result)).await;
    }
    let awaited: Option<Vec<_>> = asked.iter().map(|subscription| decode(subscription, state)).collect();
    let Some(awaited) = awaited.filter(|_| looked_at == address(count)) else { return Ok(Errno::Inval as i32) };
    let ready = Vec::from_iter(wait(&awaited, state).await.into_iter().map(|index| event(&asked[index])));
    let room = memory.get_mut(address(events)..).and_then(|rest| rest.get_mut(..size_of_val(&*ready)));
    let Some(room) = room else { return Ok(Errno::Fault as i32) };
    room.copy_from_slice(ready.as_flattened());
    Ok(store_count(memory, result, ready.len()))
}

/// Gives the places in the list of all that is ready.
async fn wait(awaited: &[Awaited], state: &mut State) -> Vec<usize> {
    let earliest = awaited.iter().filter_map(|it| if let Awaited::Time(at) = it { *at } else { None }).min();
    if earliest.is_some_and(|at| at <= Instant::now()) {
        // A guest that only looks would otherwise keep its own requests from moving.
        tokio::task::yield_now().await;
    }
    let mut timer = pin!(earliest.map(tokio::time::sleep_until));
    poll_fn(|context| {
        let _ = timer.as_mut().as_pin_mut().map(|timer| timer.poll(context));
        let now = Instant::now();
        let ready = Vec::from_iter((0..awaited.len()).filter(|&index| is_ready(awaited[index], state, now, context)));
        if ready.is_empty() { Poll::Pending } else { Poll::Ready(ready) }
    })
    .await
}

/// Any other descriptor is ready, and the call on it then says what is wrong.
fn is_ready(awaited: Awaited, state: &mut State, now: Instant, context: &mut Context<'_>) -> bool {
    match awaited {
        Awaited::Time(at) => at.is_some_and(|at| at <= now),
        Awaited::Reading(STDIN) if state.descriptors.is_standard(STDIN) => {
            state.pipes.poll_readable(context).is_ready()
        }
        Awaited::Writing(STDOUT) if state.descriptors.is_standard(STDOUT) => {
            state.pipes.poll_writable(context).is_ready()
        }
        Awaited::Reading(fd) => state.requests.get(fd).is_none_or(|stream| stream.poll_readable(context).is_ready()),
        Awaited::Writing(fd) => state.requests.get(fd).is_none_or(|stream| stream.poll_writable(context).is_ready()),
    }
}

fn decode(subscription: &Subscription, state: &mut State) -> Option<Awaited> {
    Some(match Eventtype::try_from(subscription[SUBSCRIPTION_KIND]).ok()? {
        Eventtype::FdRead => Awaited::Reading(subject(subscription)),
        Eventtype::FdWrite => Awaited::Writing(subject(subscription)),
        Eventtype::Clock => {
            let mut nanoseconds = u64::from_le_bytes(field(subscription, SUBSCRIPTION_TIME));
            let flags = Subclockflags::from_bits_truncate(u16::from_le_bytes(field(subscription, SUBSCRIPTION_FLAGS)));
            if flags.contains(Subclockflags::SUBSCRIPTION_CLOCK_ABSTIME) {
                let clock = Clockid::try_from(subject(subscription)).ok()?;
                nanoseconds =
                    nanoseconds.saturating_sub(state.wasi.clock_time_get(&mut Unshared(&mut []), clock, 0).ok()?);
            }
            Awaited::Time(Instant::now().checked_add(Duration::from_nanos(nanoseconds)))
        }
    })
}

fn event(subscription: &Subscription) -> Event {
    let mut event = Event::default();
    event[..USERDATA_BYTES].copy_from_slice(&subscription[..USERDATA_BYTES]);
    event[EVENT_KIND] = subscription[SUBSCRIPTION_KIND];
    event[EVENT_READY_BYTES] = (subscription[SUBSCRIPTION_KIND] != Eventtype::Clock as u8).into();
    event
}

fn subject(subscription: &Subscription) -> i32 {
    i32::from_le_bytes(field(subscription, SUBSCRIPTION_SUBJECT))
}

fn field<const BYTES: usize>(subscription: &Subscription, offset: usize) -> [u8; BYTES] {
    std::array::from_fn(|index| subscription[offset + index])
}
