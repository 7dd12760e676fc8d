//! Requests as JSON.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{MAX_FRAME_SIZE, ProtocolError, VERSION};
use crate::request::{Request, SourceFile};
use crate::text;

/// Each file costs more memory than its JSON does, so their number needs a limit of its own.
pub const MAX_FILES: usize = 65_536;
/// Replies repeat paths, and have to fit in a frame.
pub const MAX_PATH_BYTES: usize = 4096;

#[derive(Deserialize)]
struct Body<F> {
    protocol_version: Option<i64>,
    files: Option<F>,
    staged_root: Option<String>,
}

#[derive(Deserialize)]
struct File {
    path: Option<String>,
    content: Option<String>,
    #[serde(default = "config")]
    kind: String,
}

fn config() -> String {
    "config".to_owned()
}

pub fn decode_request(body: &[u8]) -> Result<Request, ProtocolError> {
    let not_json =
        |reason: &dyn fmt::Display| ProtocolError::NotJson(text::excerpt(&reason.to_string(), 200));
    let check_version = |version: Option<i64>| match version {
        Some(VERSION) => Ok(()),
        Some(other) => Err(ProtocolError::UnsupportedVersion(other)),
        None => Err(ProtocolError::MissingField("protocol_version")),
    };
    let text = str::from_utf8(body).map_err(|error| not_json(&error))?;
    let Object(body) = serde_json::from_str::<Object<Body<Files>>>(text).map_err(|error| {
        // Another version may have another shape, and its sender is better served by hearing that.
        let version = serde_json::from_str::<Object<Body<IgnoredAny>>>(text)
            .ok()
            .and_then(|body| body.0.protocol_version);
        version
            .and_then(|version| check_version(Some(version)).err())
            .unwrap_or_else(|| not_json(&error))
    })?;
    check_version(body.protocol_version)?;
    let mut request = body.files.ok_or(ProtocolError::MissingField("files"))?.0?;
    if request.files.is_empty() && request.data.is_empty() {
        return Err(ProtocolError::NoFiles);
    }
    request.staged_root =
        body.staged_root.filter(|root| !root.is_empty()).map(check_path).transpose()?;
    Ok(request)
}

fn check_path(path: String) -> Result<String, ProtocolError> {
    if path.len() > MAX_PATH_BYTES { Err(ProtocolError::PathTooLong) } else { Ok(path) }
}

/// The `files` array. After a fault it is only read to its end, to see whether it is JSON at all.
struct Files(Result<Request, ProtocolError>);

fn add_file(mut request: Request, file: File) -> Result<Request, ProtocolError> {
    if request.files.len() + request.data.len() == MAX_FILES {
        return Err(ProtocolError::TooManyFiles);
    }
    let path = check_path(file.path.ok_or(ProtocolError::MissingField("path"))?)?;
    let content = file.content.ok_or(ProtocolError::MissingField("content"))?;
    let list = if file.kind == "data" { &mut request.data } else { &mut request.files };
    list.push(SourceFile::new(path, content));
    Ok(request)
}

impl<'de> Deserialize<'de> for Files {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Ok(Request::default())))
    }
}

impl<'de> Visitor<'de> for Files {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of files")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Object::<File>(file)) = items.next_element()? {
            if !matches!(file.kind.as_str(), "config" | "data") {
                return Err(de::Error::unknown_variant(
                    &text::excerpt(&file.kind, 40),
                    &["config", "data"],
                ));
            }
            self.0 = self.0.and_then(|request| add_file(request, file));
        }
        Ok(self)
    }
}

/// Insists on a JSON object, where serde would also take a struct from an array.
struct Object<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ObjectVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_map(ObjectVisitor(PhantomData)).map(Self)
    }
}

/// A whole frame, with the config files first.
pub fn encode_request(request: &Request) -> Result<Vec<u8>, ProtocolError> {
    #[derive(Serialize)]
    struct Body<'a> {
        protocol_version: i64,
        files: Vec<File<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        staged_root: Option<&'a str>,
    }

    #[derive(Serialize)]
    struct File<'a> {
        path: &'a str,
        content: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        kind: Option<&'a str>,
    }

    let kinds = request
        .files
        .iter()
        .map(|file| (file, None))
        .chain(request.data.iter().map(|file| (file, Some("data"))));
    let files = kinds
        .map(|(file, kind)| File { path: file.path(), content: file.content(), kind })
        .collect();
    let frame = super::to_frame(&Body {
        protocol_version: VERSION,
        files,
        staged_root: request.staged_root.as_deref(),
    });
    if frame.len() - super::HEADER_SIZE > MAX_FRAME_SIZE {
        Err(ProtocolError::FrameTooLarge)
    } else {
        Ok(frame)
    }
}
