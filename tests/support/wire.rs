//! The client's side of the protocol, written apart from the host's so that each checks the other.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

pub struct Connection(pub UnixStream);

pub fn request(files: &[(&str, &str)], data: &[(&str, &str)]) -> Value {
    let files = files.iter().map(|(path, content)| json!({ "path": path, "content": content }));
    let data = data
        .iter()
        .map(|(path, content)| json!({ "path": path, "content": content, "kind": "data" }));
    json!({ "protocol_version": 1, "files": files.chain(data).collect::<Vec<_>>() })
}

pub fn frame(body: impl AsRef<[u8]>) -> Vec<u8> {
    [&(body.as_ref().len() as u32).to_be_bytes(), body.as_ref()].concat()
}

/// A reply's findings as `severity path:line:column message`, after holding it to the controller's rules.
pub fn lines(reply: &Value) -> Vec<String> {
    let list = |name: &str| reply[name].as_array().unwrap();
    let result = [("error", "errors"), ("warning", "warnings")]
        .into_iter()
        .find(|(_, name)| !list(name).is_empty());
    assert_eq!(
        (&reply["protocol_version"], &reply["result"]),
        (&json!(1), &json!(result.map_or("valid", |(result, _)| result)))
    );
    let show = |severity: &str, found: &Value| {
        let [path, message] = ["path", "message"].map(|name| found[name].as_str().unwrap());
        let [line, column] = ["line", "column"].map(|name| found[name].as_u64().unwrap());
        format!("{severity} {path}:{line}:{column} {message}")
    };
    list("errors")
        .iter()
        .map(|found| show("error", found))
        .chain(list("warnings").iter().map(|found| show("warning", found)))
        .collect()
}

impl Connection {
    pub fn write(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.write_all(bytes).unwrap();
        self
    }

    pub fn send(&mut self, request: &Value) -> &mut Self {
        self.write(&frame(request.to_string()))
    }

    pub fn receive_bytes(&mut self) -> Vec<u8> {
        let mut header = [0; 4];
        self.0.read_exact(&mut header).unwrap();
        let mut body = vec![0; u32::from_be_bytes(header) as usize];
        self.0.read_exact(&mut body).unwrap();
        body
    }

    pub fn receive(&mut self) -> Value {
        serde_json::from_slice(&self.receive_bytes()).unwrap()
    }

    pub fn findings(&mut self) -> Vec<String> {
        lines(&self.receive())
    }

    pub fn ask(&mut self, request: &Value) -> Value {
        self.send(request).receive()
    }

    /// Waits for the server to close, and is false if it sends anything instead.
    pub fn closes(&mut self) -> bool {
        self.0.read(&mut [0]).map_or_else(
            |error| error.kind() == std::io::ErrorKind::ConnectionReset,
            |read| read == 0,
        )
    }
}
