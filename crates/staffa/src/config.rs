//! The server's configuration file, in ClickHouse's XML or YAML.

use std::path::{Path, PathBuf};

use staffa_types::{Error, Result, bail, error};
use yaml_rust2::{Yaml, YamlLoader};

#[derive(Debug, Default, PartialEq)]
pub struct Config {
    pub path: Option<PathBuf>,
    pub http_port: Option<u16>,
    pub tcp_port: Option<u16>,
    pub listen_host: Option<String>,
    pub user_files_path: Option<PathBuf>,
}

impl Config {
    pub fn read(file: &Path) -> Result<Self> {
        let parse = match file.extension().and_then(|extension| extension.to_str()) {
            Some("yaml" | "yml") => Self::from_yaml,
            _ => Self::from_xml,
        };
        let text = std::fs::read_to_string(file).map_err(|cause| error!(CANNOT_OPEN_FILE, "Cannot read: {cause}"));
        text.and_then(|text| parse(text.trim_start_matches('\u{feff}')))
            .map_err(|error| error.context(format_args!("in {}", file.display())))
    }

    fn from_xml(text: &str) -> Result<Self> {
        let mut config = Self::default();
        let document = roxmltree::Document::parse(text).map_err(malformed)?;
        for node in document.root_element().children().filter(|node| node.is_element()) {
            let is_plain = node.attributes().len() == 0 && !node.children().any(|child| child.is_element());
            let value: String =
                node.children().filter(|child| child.is_text()).filter_map(|text| text.text()).collect();
            config.set(node.tag_name().name(), is_plain.then(|| value.trim()))?;
        }
        Ok(config)
    }

    fn from_yaml(text: &str) -> Result<Self> {
        let mut config = Self::default();
        for document in YamlLoader::load_from_str(text).map_err(malformed)? {
            let is_wrapped = document.as_hash().is_some_and(|keys| keys.len() == 1) && document["clickhouse"].is_hash();
            let root = if is_wrapped { &document["clickhouse"] } else { &document };
            for (key, value) in root.as_hash().ok_or_else(|| malformed("expected keys with values"))? {
                let value = match value {
                    Yaml::String(text) => Some(text.clone()),
                    Yaml::Integer(number) => Some(number.to_string()),
                    _ => None,
                };
                config.set(key.as_str().ok_or_else(|| malformed("a key is not a name"))?, value.as_deref())?;
            }
        }
        Ok(config)
    }

    fn set(&mut self, key: &str, value: Option<&str>) -> Result<()> {
        let text = value.filter(|text| !text.is_empty());
        let text = text.ok_or_else(|| error!(BAD_ARGUMENTS, "Key {key} must have one plain value"));
        let port = |text: &str| text.parse().map_err(|_| error!(BAD_ARGUMENTS, "Key {key} must be a port number"));
        let is_repeated = match key {
            "path" => self.path.replace(text?.into()).is_some(),
            "http_port" => self.http_port.replace(port(text?)?).is_some(),
            "tcp_port" => self.tcp_port.replace(port(text?)?).is_some(),
            "listen_host" => self.listen_host.replace(text?.into()).is_some(),
            "user_files_path" => self.user_files_path.replace(text?.into()).is_some(),
            _ => bail!(NOT_IMPLEMENTED, "Configuration key {key} is not supported"),
        };
        if is_repeated {
            bail!(NOT_IMPLEMENTED, "More than one {key} is not supported");
        }
        Ok(())
    }
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    error!(BAD_ARGUMENTS, "Malformed configuration: {cause}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_syntaxes_give_the_same_keys_and_refuse_others() {
        let expected = Config { path: Some("data".into()), http_port: Some(1), ..Config::default() };
        assert_eq!(
            Config::from_xml("<clickhouse><path> data </path><http_port>1</http_port></clickhouse>").unwrap(),
            expected
        );
        assert_eq!(Config::from_yaml("path: data\nhttp_port: 1").unwrap(), expected);
        assert!(
            Config::from_xml("<clickhouse><users><a/></users></clickhouse>").unwrap_err().message().contains("users")
        );
        assert!(Config::from_yaml("logger:\n  level: trace").unwrap_err().message().contains("logger"));
    }
}
