package dev.lockstep.http.internal;

import static dev.lockstep.http.internal.Shop.patiently;
import static dev.lockstep.http.internal.Shop.rights;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.ListenAddress;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.access.internal.TlsIdentity;
import dev.lockstep.access.internal.TokenEditor;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.testing.Certificates;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every connection goes to the test's own server. The other names are only sent in headers. */
class GuardsTest {
    private static TokenEditor tokens;
    private static Shop shop;
    private static Client clerk;
    private static Client owner;

    @BeforeAll
    static void open(@TempDir Path folder) {
        tokens = new TokenEditor(folder.resolve("tokens.jsonl"));
        String clerksToken = tokens.create("clerk", rights("orders"));
        shop = Shop.open(folder, Shop.FLOW + """
                CREATE MATERIALIZED VIEW mixed AS SELECT id FROM orders UNION ALL SELECT id FROM salaries WHERE false
                """, Shop.settings(Shop.guardedBy(tokens)));
        clerk = shop.client().as(clerksToken);
        owner = shop.client().as(tokens.create("owner", rights("*")));
        shop.engine().run(core -> core.sinks().attach("warehouse"));
        patiently().until(() -> owner.get("/metrics").body().contains("warehouse"));
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/metrics", "/api/status", "/api/plan?view=book", "/api/rows?view=book", "/api/deltas?view=book"
            })
    void dataNeedsAToken(String path) {
        assertThat(shop.client()
                        .get(path)
                        .isRefused(401, ErrorCode.TOKEN_REFUSED)
                        .headers())
                .containsEntry("WWW-Authenticate", "Bearer");
        shop.client().as("guess").get(path).isRefused(401, ErrorCode.TOKEN_REFUSED);
        assertThat(clerk.call("HEAD", path).status()).isEqualTo(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/", "/page.js", "/healthz"})
    void whatHoldsNoDataNeedsNone(String path) {
        Client.Answer answer = shop.client().get(path);
        assertThat(answer.status()).isEqualTo(200);
        assertThat(answer.headers().get("Content-Security-Policy")).startsWith("default-src 'none'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/metrics", "/api/status"})
    void figuresTellOnlyOfWhatTheCallerMayRead(String path) {
        String[] others = {"shares", "mixed", "warehouse", "log_bytes"};
        assertThat(owner.get(path).body()).contains(others);
        assertThat(clerk.get(path).body())
                .contains("book", "revenue")
                .doesNotContain(others)
                .doesNotContain("jvm");
    }

    @ParameterizedTest
    @CsvSource({"plan, shares", "rows, shares", "deltas, shares", "plan, mixed", "rows, mixed", "deltas, mixed"})
    void aForbiddenViewLooksLikeNone(String path, String view) {
        String unknown = clerk.get("/api/" + path + "?view=none")
                .isRefused(404, ErrorCode.VIEW_UNKNOWN)
                .body();
        assertThat(clerk.get("/api/" + path + "?view=" + view)
                        .isRefused(404, ErrorCode.VIEW_UNKNOWN)
                        .body())
                .isEqualTo(unknown.replace("none", view));
    }

    @Test
    void anErrorNamesFilesOnlyToThoseWhoMayReadAll() throws IOException {
        LockstepException error =
                ErrorCode.STORAGE_FAILED.error("cannot read /srv/a").with(Fact.FILE, "/srv/a");
        assertThat(HttpCall.object(json -> HttpErrors.write(error, new Principal("owner", rights("*")), json)))
                .asString(StandardCharsets.UTF_8)
                .contains("\"file\":\"/srv/a\"");
        assertThat(HttpCall.object(json -> HttpErrors.write(error, new Principal("clerk", rights("orders")), json)))
                .asString(StandardCharsets.UTF_8)
                .contains("STORAGE_FAILED")
                .doesNotContain("srv");
    }

    @Test
    void withoutTokensNothingTellsOfTheTables(@TempDir Path folder) {
        try (Shop open = Shop.open(folder, """
                CREATE TABLE accounts (login text PRIMARY KEY, hash text);
                CREATE MATERIALIZED VIEW total AS SELECT sum(hash::int) AS n FROM accounts WHERE login <> 'root'
                """, Shop.settings(AccessPolicy.LOOPBACK_ONLY))) {
            Client anyone = open.client();
            open.insert("accounts", "anna", "secret").commit();
            open.source().down("permission denied for table accounts");
            patiently().until(() -> anyone.status("total").has("error"));
            assertThat(anyone.get("/api/plan?view=total").json().findValuesAsText("heading"))
                    .contains("Scan", "Aggregate");
            assertThat(anyone.get("/api/status").body()).contains("VALUE_INVALID", "log_bytes");
            for (String path : List.of(
                    "metrics", "api/status", "api/plan?view=total", "api/rows?view=total", "api/deltas?view=total")) {
                assertThat(anyone.get("/" + path).body())
                        .contains("total")
                        .doesNotContain("accounts", "login", "hash", "root", "anna", "secret");
            }
        }
    }

    @Test
    void aRevocationEndsAnOpenStreamBeforeItsNextBatch() throws IOException {
        try (Client.Stream narrowed = shop.client()
                        .as(tokens.create("a", rights("orders", "salaries")))
                        .subscribe("view=mixed");
                Client.Stream dismissed =
                        shop.client().as(tokens.create("b", rights("*"))).subscribe("view=mixed")) {
            shop.insert("orders", "1", "north", "1").commit();
            assertThat(narrowed.delta()).hasSize(1);
            assertThat(dismissed.delta()).hasSize(1);
            tokens.revoke("a", rights("salaries"));
            tokens.revoke("b");
            shop.insert("orders", "2", "north", "1").commit();
            narrowed.endsWith(ErrorCode.ACCESS_DENIED);
            dismissed.endsWith(ErrorCode.TOKEN_REFUSED);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "localhost:9, 200",
        "LOCALHOST, 200",
        "[::1]:9, 200",
        "192.0.2.1:9, 200",
        "views.example:443, 200",
        "other.example, 403",
        "localhost.other.example, 403",
        "127.0.0.1.other.example, 403",
        "a b, 400"
    })
    void answersOnlyToItsOwnNames(String host, int status) {
        assertThat(owner.with("Host", host).get("/api/status").status()).isEqualTo(status);
        assertThat(owner.with("Host", host).get("/").status()).isEqualTo(status);
    }

    @Test
    void onlyItsOwnPageAndTheNamedSitesMayRead() {
        for (String origin : List.of("https://other.example", "http://app.example", "http://127.0.0.1:9", "null")) {
            assertThat(owner.with("Origin", origin)
                            .get("/api/status")
                            .isRefused(403, ErrorCode.ORIGIN_REFUSED)
                            .headers())
                    .doesNotContainKey("Access-Control-Allow-Origin");
        }
        assertThat(owner.with("Origin", "http://" + owner.url().getAuthority())
                        .get("/api/status")
                        .status())
                .isEqualTo(200);
        assertThat(shop.client()
                        .with("Origin", "https://app.example")
                        .call("OPTIONS", "/api/status")
                        .headers())
                .containsEntry("Access-Control-Allow-Origin", "https://app.example")
                .containsEntry("Access-Control-Allow-Headers", "Authorization, Last-Event-ID");
    }

    @Test
    void itOnlyReads() {
        owner.call("POST", "/api/status").isRefused(405, ErrorCode.BAD_ARGUMENT);
        owner.get("/Page.class").isRefused(404, ErrorCode.BAD_ARGUMENT);
        owner.get("/../page.js").isRefused(400, ErrorCode.BAD_ARGUMENT);
    }

    @Test
    void aPortThatIsTakenIsRefused() {
        HttpSettings same = HttpSettings.of(
                ListenAddress.parse(owner.url().getAuthority()), AccessPolicy.LOOPBACK_ONLY, List.of(), List.of());
        assertThatThrownBy(() -> JettyServer.listen(same, notice -> {}))
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.ADDRESS_UNAVAILABLE));
    }

    @Test
    void servesOverTls(@TempDir Path keys) throws Exception {
        Certificates.create(keys, "server");
        TlsIdentity identity = TlsIdentity.read(keys.resolve("server.crt"), keys.resolve("server.key"));
        AccessPolicy access = new AccessPolicy(Optional.empty(), Optional.of(identity), false);
        try (JettyServer server = JettyServer.listen(Shop.settings(access), notice -> {})) {
            HttpResponse<String> answer = HttpClient.newBuilder()
                    .sslContext(trusting(identity.certificateFile()))
                    .build()
                    .send(
                            HttpRequest.newBuilder(server.url().resolve("healthz"))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString());
            assertThat(answer.sslSession()).isPresent();
            assertThat(answer.body()).isEqualTo("ok\n");
        }
    }

    private static SSLContext trusting(Path certificate) throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        try (InputStream in = Files.newInputStream(certificate)) {
            trusted.setCertificateEntry(
                    "server", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
