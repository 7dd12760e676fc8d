//! The grammars and needs of each dialect.

use crate::{HAPROXY, INGRESS, NGINX, check};

#[test]
fn cidr_lists() {
    check(
        HAPROXY,
        &[
            ("allow-list= 10.0.0.1 ,,2001:db8::/32,\n0.0.0.0/0\n", ""),
            ("allow-list=", ""),
            ("allow-list=10.0.0.0/8 10.1.0.0/16", "invalid-value"),
            ("allow-list=::ffff:1.2.3.4", "invalid-value"),
            (
                "allow-list=10.0.0/8,::1/129,1::2::3,a.example",
                "invalid-value invalid-value invalid-value invalid-value",
            ),
            ("allow-list=010.0.0.1", "doubtful-value"),
            ("allow-list=::1 ;; whitelist=junk", "inactive"),
            ("blacklist=junk", "invalid-value"),
        ],
    );
}

#[test]
fn durations_depend_on_who_reads_them() {
    check(
        HAPROXY,
        &[
            ("timeout-server=500 ;; timeout-connect=24d ;; timeout-queue=5us", ""),
            ("timeout-server=fast", "invalid-value"),
            ("timeout-server=1m30s", "doubtful-value"),
            ("timeout-connect=5 s", "invalid-value"),
            ("timeout-connect=1.5s", "haproxy-rejects"),
            ("timeout-connect=25d", "haproxy-rejects"),
            ("timeout-connect=1m30s", "ignored-value"),
            ("check-interval=0", "haproxy-rejects"),
            ("check=false ;; check-interval=x", "inactive"),
            ("rate-limit-requests=1 ;; rate-limit-period=1.5s", "invalid-value"),
            ("rate-limit-period=1.5s", "inactive"),
            ("timeout-client=x", "no-effect"),
        ],
    );
}

#[test]
fn regexes_are_pcre() {
    let valid =
        [r"(?<=a)b\1", r"[]a]", r"[[:alpha:]-]+?", r"(?i)a{2,}+", r"[\x41-Z]", r"\Q(\E", "a|^b"];
    let invalid = ["(a", "a)", "[a", "*a", "a**", "(|+)", "[z-a]", "a{2,1}", "a\\"];
    for (patterns, expected) in [(&valid[..], ""), (&invalid[..], "haproxy-rejects")] {
        for pattern in patterns {
            check(
                NGINX,
                &[(&format!("auth-tls-secret=ca ;; auth-tls-match-cn={pattern}"), expected)],
            );
        }
    }
}

#[test]
fn haproxytech() {
    check(
        HAPROXY,
        &[
            (
                "load-balance=hdr(Host) ;; pod-maxconn=30 ;; server-proto=h2 ;; check-http=HEAD /up HTTP/1.1",
                "",
            ),
            ("load-balance=least_conn", "invalid-value"),
            ("load-balance=url_param id", "invalid-value"),
            ("load-balance=hdr", "haproxy-rejects"),
            ("pod-maxconn=0", "invalid-value"),
            ("check=True", "invalid-value"),
            ("check-http=GET \"/up", "haproxy-rejects"),
            ("rate-limit-requests=5 ;; rate-limit-size=4096G ;; rate-limit-status-code=429", ""),
            ("rate-limit-requests=5 ;; rate-limit-size=4097g", "invalid-value"),
            ("rate-limit-requests=5 ;; rate-limit-status-code=418", "invalid-value"),
            ("ssl-redirect=true ;; ssl-redirect-port=70000", ""),
            ("ssl-redirect=true ;; ssl-redirect-code=200", "doubtful-value"),
            (
                "ssl-redirect=true ;; ssl-redirect-code=200 ;; ssl-redirect-port=8443",
                "doubtful-value haproxy-rejects",
            ),
            ("request-redirect=https://b ;; request-redirect-code=304", "invalid-value"),
            ("set-host=a\n", "invalid-value"),
            ("request-set-header=X-A: b", "invalid-value"),
            ("request-set-header=X-A\nX-B c d\nx-b e", "ignored-value ignored-value"),
            ("path-rewrite=/a/(.*) /\\1", ""),
            ("path-rewrite=/a/(.* /\\1", "haproxy-rejects"),
            ("path-rewrite=/a /b /c", "haproxy-rejects"),
            ("path-rewrite=/a /b\n/c /d", "invalid-value"),
            ("request-capture=Host\nUser Agent", "invalid-value"),
            ("request-capture=hdr(Host)", "ignored-value"),
            ("cookie-persistence=a ;; cookie-persistence-no-dynamic=b", "conflict"),
            ("auth-type=basic ;; auth-secret=s", "invalid-value inactive"),
            ("auth-type=basic-auth", "inactive"),
            ("send-proxy-protocol=v2", "ignored-value"),
            ("server-proto=http2", "haproxy-rejects"),
            ("server-ca=a/b/c", "doubtful-value"),
            ("cors-enable=true ;; cors-allow-credentials=true", "conflict"),
            (
                "cors-enable=true ;; cors-allow-credentials=true ;; cors-allow-origin=^https://a$",
                "",
            ),
            ("cors-enable=true ;; cors-allow-origin=https://a, https://b", "invalid-value"),
            (
                "cors-enable=true ;; cors-allow-origin=*.example.com ;; cors-max-age=5s",
                "doubtful-value ignored-value",
            ),
            ("scale-server-slots=10", "invalid-value"),
        ],
    );
}

#[test]
fn haproxy_ingress() {
    check(
        INGRESS,
        &[
            ("balance-algorithm=first", "invalid-value"),
            ("health-check-port=65536", "invalid-value"),
            ("agent-check-addr=a", "missing-requirement"),
            ("agent-check-port=x", "haproxy-rejects"),
            ("agent-check-port=9 ;; agent-check-send=hello\n ;; agent-check-interval=2s", ""),
            ("initial-weight=0", ""),
            ("initial-weight=-1", "invalid-value"),
            ("initial-weight=heavy", "ignored-value"),
            ("backend-protocol=HTTPS", "invalid-value"),
            ("ssl-ciphers-backend=a b", "inactive"),
            ("backend-protocol=h2-ssl ;; ssl-ciphers-backend=a b", "invalid-value"),
            ("limit-rps=1 ;; limit-rpm=x", "inactive"),
            ("proxy-body-size=0", ""),
            ("path-type=regex", "inactive"),
            ("affinity=cookie ;; session-cookie-keywords=httponly maxidle 30m attr a=b", ""),
            ("affinity=cookie ;; session-cookie-keywords=HttpOnly", "haproxy-rejects"),
            ("affinity=cookie ;; session-cookie-keywords=prefix", "haproxy-rejects"),
            (
                "affinity=cookie ;; session-cookie-strategy=rewrite ;; session-cookie-preserve=true",
                "haproxy-rejects",
            ),
            ("affinity=cookie ;; session-cookie-domain=*.a.example", "haproxy-rejects"),
            ("server-alias=b.example, *.C.example", ""),
            ("server-alias=b.example:80", "invalid-value"),
            ("server-alias-regex=^[a-z]+\\.example$", ""),
            ("server-alias-regex=a)|(b", "invalid-value"),
            ("server-alias-regex=\\Qa", "invalid-value"),
            ("forwardfor=append", "ignored-value"),
            ("headers=X-A: b c|X-B:http://d", ""),
            ("headers=X-A: b\nX-B: c", "invalid-value"),
            ("headers=X-A b", "ignored-value"),
            ("redirect-to=/a ;; redirect-to-code=200", "ignored-value"),
            ("default-backend-redirect=/a ;; default-backend-redirect-code=200", "invalid-value"),
            ("hsts=true ;; hsts-max-age=1y", "ignored-value"),
            ("hsts-preload=true", "inactive"),
            ("auth-tls-secret=ca ;; auth-tls-verify-client=required", "invalid-value"),
            (
                "auth-url=https://a/b ;; auth-headers-request=X_A",
                "depends-on-cluster invalid-value",
            ),
            ("waf=modsecurity ;; waf-mode=detect", ""),
            ("waf-mode=detect", "missing-requirement"),
            ("waf=modsecurity ;; ssl-passthrough=true", "inactive"),
        ],
    );
}

#[test]
fn nginx() {
    check(
        NGINX,
        &[
            ("proxy-read-timeout=60 ;; proxy-send-timeout=60 ;; proxy-buffer-size=8k", ""),
            ("proxy-read-timeout=60 ;; proxy-send-timeout=30", "inactive"),
            ("proxy-connect-timeout=2147484", "haproxy-rejects"),
            ("upstream-hash-by=$cookie_id", ""),
            ("upstream-hash-by=req.hdr(Host),lower", ""),
            ("upstream-hash-by=$request_uri$host", "invalid-value"),
            ("upstream-hash-by=text-$host", "haproxy-rejects"),
            ("backend-protocol=https", "invalid-value"),
            ("proxy-buffer-size= ;; proxy-request-buffering=", "invalid-value invalid-value"),
            ("proxy-buffer-size=1g", "invalid-value"),
            ("proxy-buffer-size=128k", "ignored-value"),
            ("proxy-next-upstream=error timeout http_503 ;; proxy-next-upstream-tries=0", ""),
            ("proxy-next-upstream=error,timeout", "ignored-value"),
            ("proxy-next-upstream=http_600", "invalid-value"),
            ("proxy-next-upstream=http_400", "haproxy-rejects"),
            ("proxy-next-upstream=off ;; proxy-next-upstream-tries=x", "inactive"),
            ("limit-rpm=5 ;; limit-burst-multiplier=101", "invalid-value"),
            ("limit-rate=0", "invalid-value"),
            (
                "affinity=cookie ;; session-cookie-max-age=1h ;; session-cookie-expires=5",
                "invalid-value inactive",
            ),
            ("rewrite-target=/$1", "ignored-value"),
            ("enable-cors=true ;; cors-allow-origin=https://*.a.example:8443, null", ""),
            (
                "enable-cors=true ;; cors-allow-origin=HTTPS://a,a.example",
                "invalid-value invalid-value",
            ),
            ("auth-type=digest", "inactive invalid-value"),
            ("auth-type=basic ;; auth-secret=s ;; auth-secret-type=file", "invalid-value"),
            ("auth-type=basic ;; auth-secret=s ;; auth-realm=a|b", ""),
            (
                "auth-type=basic ;; auth-secret=s ;; auth-realm=a|b ;; satisfy=any ;; whitelist-source-range=1.2.3.4",
                "conflict",
            ),
            ("auth-url=a.example ;; auth-method=get", "doubtful-value doubtful-value"),
            ("auth-url=https://a ;; auth-response-headers=X-A X-B", "invalid-value"),
            ("auth-tls-secret=ca ;; auth-tls-verify-client=Optional", ""),
            (
                "backend-protocol=HTTPS ;; proxy-ssl-verify=on ;; proxy-ssl-protocols=TLS1.2",
                "inactive doubtful-value",
            ),
            ("proxy-cookie-path=/a /b", ""),
            ("proxy-cookie-path=off ;; proxy-cookie-domain=a  b", "invalid-value invalid-value"),
            ("proxy-redirect-from=off", ""),
            ("proxy-redirect-from=default", "ignored-value"),
            ("proxy-redirect-from=http://a", "missing-requirement"),
            ("proxy-redirect-from=a ;; proxy-redirect-to=b|c", "invalid-value"),
            ("default-backend=errors ;; custom-http-errors=404, 302", "invalid-value"),
            ("canary=true ;; canary-weight=101", "ignored-value"),
            (
                "canary=true ;; canary-weight=10% ;; canary-by-cookie=a b",
                "invalid-value invalid-value",
            ),
            ("canary=true ;; canary-by-header=A ;; canary-by-header-value=it's", "invalid-value"),
            ("canary-weight=10", "inactive"),
            ("mirror-target=https://b.example$request_uri", ""),
            ("mirror-target=http://[::1]:80", "invalid-value"),
            ("mirror-target=b.example:0", "invalid-value"),
            ("enable-modsecurity=True", "invalid-value"),
            ("server-snippet=return 403; ;; enable-opentracing=true", "no-effect no-effect"),
        ],
    );
}
