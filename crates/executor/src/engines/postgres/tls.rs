//! libpq's `sslmode`s and certificate files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use postgres::Config;
use postgres::config::SslMode;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::connect::variable;
use crate::{Error, Result};

pub fn configure(config: &mut Config, mode: &str) -> Result<MakeRustlsConnect> {
    let root_file = file("PGSSLROOTCERT", "root.crt");
    let uses_system = root_file.as_deref() == Some(Path::new("system"));
    let (ssl_mode, checks_chain, checks_name) = match mode {
        "disable" => (SslMode::Disable, false, false),
        "allow" | "prefer" | "require" | "verify-ca" if uses_system => (SslMode::Require, true, true),
        "allow" | "prefer" => (SslMode::Prefer, false, false),
        "require" => (SslMode::Require, root_file.is_some(), false),
        // Any public authority will certify somebody's name, so a chain to one proves nothing without the name.
        "verify-ca" => (SslMode::Require, true, root_file.is_none()),
        "verify-full" => (SslMode::Require, true, true),
        _ => {
            return Err(Error::new(format!("`{mode}` is not an sslmode"))
                .with_help("use disable, allow, prefer, require, verify-ca or verify-full"));
        }
    };
    config.ssl_mode(ssl_mode);

    let mut roots = RootCertStore::empty();
    if checks_chain {
        roots.add_parsable_certificates(match root_file.filter(|_| !uses_system) {
            Some(path) => certificates(&path)?,
            None => rustls_native_certs::load_native_certs().certs,
        });
    }
    #[allow(
        deprecated,
        reason = "it lacks only post-quantum key exchange, and the other provider is far slower to build"
    )]
    let provider = Arc::new(ring::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let verifier = Verifier { roots: checks_chain.then_some(roots), checks_name, algorithms };
    let fail = |error: rustls::Error| Error::new(format!("cannot set up TLS: {error}"));
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().map_err(fail)?;
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let identity = file("PGSSLCERT", "postgresql.crt").zip(file("PGSSLKEY", "postgresql.key"));
    Ok(MakeRustlsConnect::new(match identity.filter(|_| mode != "disable") {
        Some((certificate, key)) => {
            let private = PrivateKeyDer::from_pem_file(&key).map_err(|error| unreadable(&key, &error))?;
            builder.with_client_auth_cert(certificates(&certificate)?, private).map_err(fail)?
        }
        None => builder.with_no_client_auth(),
    }))
}

/// The file that a variable names, or else libpq's own if it exists.
fn file(name: &str, default: &str) -> Option<PathBuf> {
    let default = || Some(std::env::home_dir()?.join(".postgresql").join(default)).filter(|path| path.exists());
    variable(name).map(PathBuf::from).or_else(default)
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(|error| unreadable(path, &error))
}

fn unreadable(path: &Path, error: &rustls::pki_types::pem::Error) -> Error {
    Error::new(format!("cannot read {}: {error}", path.display()))
}

#[derive(Debug)]
struct Verifier {
    /// Without them the connection is encrypted, but the server is not identified.
    roots: Option<RootCertStore>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> std::result::Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(certificate)?;
            let algorithms = self.algorithms.all;
            rustls::client::verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, algorithms)?;
            if self.checks_name {
                rustls::client::verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> std::result::Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> std::result::Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
