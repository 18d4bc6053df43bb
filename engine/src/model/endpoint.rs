//! Where a model is served, and the way there.

use std::net::ToSocketAddrs;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::jvm::KEY_VARIABLE;
use crate::{Error, Result};

const PATH: &str = "/chat/completions";

/// The address of chat completions, from the API's base, such as `http://localhost:8080/v1`.
pub fn address(base: &str) -> Result<Uri> {
    if base.contains('@') || base.to_lowercase().contains("key=") {
        return Err(Error::Input(format!(
            "`modelUrl` holds credentials, which results would store. Put the key in {KEY_VARIABLE}."
        )));
    }
    let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let full =
        if path.contains(PATH) { base.to_owned() } else { format!("{}{PATH}{query}", path.trim_end_matches('/')) };
    full.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https"))).ok_or_else(|| {
        Error::Input(format!("`modelUrl` cannot be `{base}`. Give the API's base, such as http://localhost:8080/v1."))
    })
}

/// Makes an agent that follows no redirect and uses no proxy for this machine, so that source goes only to the named
/// endpoint.
pub fn agent(url: &Uri, timeout: Duration) -> Agent {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds minutes sooner")]
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    Agent::config_builder()
        .tls_config(tls.root_certs(roots()).build())
        .proxy(Proxy::try_from_env().filter(|_| !is_on_this_machine(url)))
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .max_redirects(0)
        .build()
        .into()
}

/// A company's gateway needs the system's roots, and a bare container has none but Mozilla's.
fn roots() -> RootCerts {
    let system = rustls_native_certs::load_native_certs().certs;
    let all = system.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    all.map(|root| Certificate::from_der(root).to_owned()).into()
}

fn is_on_this_machine(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
    let addresses = || (&*host, 0).to_socket_addrs().into_iter().flatten().map(|address| address.ip().to_canonical());
    host.rsplit('.').next() == Some("localhost") || addresses().any(|ip| ip.is_loopback() || ip.is_unspecified())
}

#[test]
fn the_path_comes_before_the_query() {
    for (base, full) in [
        ("http://h/v1/", "http://h/v1/chat/completions"),
        ("https://h/deployments/d?api-version=1", "https://h/deployments/d/chat/completions?api-version=1"),
        ("https://h/chat/completions?v=1", "https://h/chat/completions?v=1"),
    ] {
        assert_eq!(address(base).unwrap(), full);
    }
}

#[test]
fn every_spelling_of_this_machine_is_known() {
    let is_local = |host: &str| is_on_this_machine(&address(&format!("http://{host}:1/v1")).unwrap());
    for host in
        ["localhost", "LocalHost.", "llm.localhost", "127.0.0.1", "127.8.0.3", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"]
    {
        assert!(is_local(host), "{host}");
    }
    assert!(!is_local("192.0.2.1") && !is_local("[2001:db8::1]"));
}
