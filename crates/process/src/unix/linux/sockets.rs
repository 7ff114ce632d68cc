//! Linux: what a socket is connected to.

use std::fs;
use std::os::fd::AsRawFd;

use nix::libc;
use nix::sys::socket::{self, AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType};
use nix::unistd::Pid;

// From linux/sock_diag.h, linux/unix_diag.h and net/tcp_states.h. See sock_diag(7).
const SOCK_DIAG_BY_FAMILY: u16 = 20;
const UDIAG_SHOW_PEER: u32 = 4;
const UNIX_DIAG_PEER: u16 = 2;
const HEADER_SIZE: usize = 16;
const REQUEST_SIZE: usize = 24;
const ANSWER_SIZE: usize = 16;
/// In the tables of /proc/net, the states of a TCP socket that is not connected: closed, and listening.
const UNCONNECTED: [&str; 2] = ["07", "0A"];

#[derive(Clone, Copy)]
pub enum Connection {
    /// It only listens, or talks to the kernel.
    None,
    /// A Unix socket, with the inode of its other end.
    Local { peer: u64 },
    /// Its other end is on the network, or cannot be found.
    Remote,
}

/// `pid` has the socket open.
pub fn connection(pid: Pid, inode: u64) -> Connection {
    if let Some(connection) = ask_about_unix_socket(inode) {
        return connection;
    }
    let inode = inode.to_string();
    let row = |table: &str, inode_column: usize| {
        let text = fs::read_to_string(format!("/proc/{pid}/net/{table}")).ok()?;
        text.lines().find(|row| column(row, inode_column) == inode).map(String::from)
    };
    // A UDP socket is in none of these tables, and rightly counts as remote: it gets answers without a connection.
    let unconnected = match ["tcp", "tcp6"].into_iter().find_map(|table| row(table, 9)) {
        Some(row) => UNCONNECTED.contains(&column(&row, 3)),
        // A sandbox may refuse the question above. A Unix socket's state 01 is "unconnected".
        None => row("unix", 6).map_or_else(|| row("netlink", 9).is_some(), |row| column(&row, 5) == "01"),
    };
    if unconnected { Connection::None } else { Connection::Remote }
}

fn column(row: &str, index: usize) -> &str {
    row.split_whitespace().nth(index).unwrap_or_default()
}

/// `None` if it is not a Unix socket, or the kernel will not say.
fn ask_about_unix_socket(inode: u64) -> Option<Connection> {
    let request = [
        // The header: length, type, flags, sequence and port.
        &((HEADER_SIZE + REQUEST_SIZE) as u32).to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
        &[0; 8],
        // The request: family, any state, the inode, what to show, and no cookie.
        &[libc::AF_UNIX as u8, 0, 0, 0],
        &u32::MAX.to_ne_bytes(),
        &u32::try_from(inode).ok()?.to_ne_bytes(),
        &UDIAG_SHOW_PEER.to_ne_bytes(),
        &[0xff; 8],
    ];
    let flags = SockFlag::SOCK_CLOEXEC | SockFlag::SOCK_NONBLOCK;
    let kernel =
        socket::socket(AddressFamily::Netlink, SockType::Datagram, flags, SockProtocol::NetlinkSockDiag).ok()?;
    socket::send(kernel.as_raw_fd(), &request.concat(), MsgFlags::empty()).ok()?;
    // The kernel has answered by the time that `send` returns.
    let mut answer = [0; 256];
    let length = socket::recv(kernel.as_raw_fd(), &mut answer, MsgFlags::empty()).ok()?;
    read_answer(&answer[..length])
}

/// Only the peer was asked for, so it is the first attribute if there is one.
fn read_answer(answer: &[u8]) -> Option<Connection> {
    let kind_at = |offset: usize| answer.get(offset..)?.first_chunk().copied().map(u16::from_ne_bytes);
    if kind_at(4)? != SOCK_DIAG_BY_FAMILY {
        return None;
    }
    let attribute = HEADER_SIZE + ANSWER_SIZE;
    if kind_at(attribute + 2) != Some(UNIX_DIAG_PEER) {
        return Some(Connection::None);
    }
    let peer = u32::from_ne_bytes(*answer.get(attribute + 4..)?.first_chunk()?);
    Some(Connection::Local { peer: peer.into() })
}
