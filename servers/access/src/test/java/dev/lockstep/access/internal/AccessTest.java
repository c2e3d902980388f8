package dev.lockstep.access.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.testing.Certificates;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Addresses are only judged here. Nothing is bound, and nothing connected to. */
class AccessTest {
    private static final Lineage ORDERS = Lineage.of(RelationName.of("orders"));

    @TempDir
    static Path keys;

    private Path file;
    private TokenEditor editor;
    private String secret;
    private AccessPolicy access;

    @BeforeAll
    static void makeCertificates() throws Exception {
        Certificates.create(keys, "server");
        Certificates.create(keys, "other");
    }

    @BeforeEach
    void makeAToken(@TempDir Path folder) {
        file = folder.resolve("tokens.jsonl");
        editor = new TokenEditor(file);
        secret = editor.create("ann", rights("orders", "billing.*"));
        access = new AccessPolicy(Optional.of(TokenFile.open(file)), Optional.empty(), false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost:80", "127.0.0.1:0", "127.8.9.1:65535", "[::1]:80"})
    void loopbackNeedsNothing(String address) {
        assertThat(AccessPolicy.LOOPBACK_ONLY
                        .permit(ListenAddress.parse(address))
                        .getPort())
                .isEqualTo(ListenAddress.parse(address).port());
        assertThat(AccessPolicy.LOOPBACK_ONLY.admit(null).current()).isEqualTo(Principal.ANYONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.0.0.0:80", "[::]:80", "192.0.2.1:80"})
    void anyOtherAddressNeedsTokensAndTlsOrAnOptOut(String address) {
        ListenAddress endpoint = ListenAddress.parse(address);
        Optional<TlsIdentity> tls = Optional.of(tls("server.crt", "server.key"));

        refused(
                ErrorCode.ADDRESS_UNPROTECTED,
                "needs tokens and TLS",
                () -> AccessPolicy.LOOPBACK_ONLY.permit(endpoint));
        refused(ErrorCode.ADDRESS_UNPROTECTED, "needs TLS", () -> access.permit(endpoint));
        refused(
                ErrorCode.ADDRESS_UNPROTECTED,
                "needs tokens",
                () -> new AccessPolicy(Optional.empty(), tls, false).permit(endpoint));
        assertThat(new AccessPolicy(access.tokens(), tls, false)
                        .permit(endpoint)
                        .getPort())
                .isEqualTo(80);
        assertThat(new AccessPolicy(Optional.empty(), Optional.empty(), true)
                        .permit(endpoint)
                        .getPort())
                .isEqualTo(80);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "8080", ":8080", "localhost", "localhost:65536", "::1:80", "http://localhost:80"})
    void anAddressNeedsAHostAndAPort(String address) {
        refused(ErrorCode.BAD_ARGUMENT, "HOST:PORT", () -> ListenAddress.parse(address));
    }

    @Test
    void onlyTheSecretAdmits() throws IOException {
        assertThat(access.admit("bearer " + secret).current().name()).isEqualTo("ann");
        assertThat(Files.readString(file)).doesNotContain(secret);
        refused(ErrorCode.TOKEN_REFUSED, "needs a token", () -> access.admit(null));
        refused(ErrorCode.TOKEN_REFUSED, "needs a token", () -> access.admit(secret));
        refused(ErrorCode.TOKEN_REFUSED, "unknown", () -> access.admit("Bearer " + TokenEntry.hashOf(secret)));
    }

    @Test
    void theFileHoldsThePlainSha256() throws IOException {
        // The digest of "abc" from FIPS 180-2.
        Files.writeString(file, """
                {"principal":"bo","sha256":"ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad","tables":["*"]}
                """);

        assertThat(access.admit("Bearer abc").current()).isEqualTo(new Principal("bo", List.of(Right.ALL)));
    }

    @ParameterizedTest
    @CsvSource({
        ", orders, true",
        "public, orders, true",
        "archive, orders, false",
        ", Orders, false",
        "billing, anything, true",
        ", billing.anything, false",
        "*, *, false"
    })
    void aRightCoversItsTablesAndNoOthers(String schema, String table, boolean mayRead) {
        assertThat(access.admit("Bearer " + secret).current().mayRead(new RelationName(schema, table)))
                .isEqualTo(mayRead);
    }

    @Test
    void aCallerWhoIsAlreadyInLosesWhatIsRevoked() {
        Caller caller = access.admit("Bearer " + secret);
        caller.require(ORDERS);

        editor.revoke("ann", rights("public.orders"));
        refused(ErrorCode.ACCESS_DENIED, "revoked", () -> caller.require(ORDERS));

        editor.grant("ann", rights("orders"));
        caller.require(ORDERS);

        editor.revoke("ann");
        editor.create("ann", rights("*"));
        refused(ErrorCode.TOKEN_REFUSED, "revoked", () -> caller.require(ORDERS));
    }

    @Test
    void aRevocationThatWouldDoNothingIsRefused() {
        refused(ErrorCode.BAD_ARGUMENT, "billing.*", () -> editor.revoke("ann", rights("billing.invoices")));
        refused(ErrorCode.BAD_ARGUMENT, "public.order ", () -> editor.revoke("ann", rights("order")));
        refused(ErrorCode.BAD_ARGUMENT, "no principal", () -> editor.revoke("anne"));
        refused(ErrorCode.BAD_ARGUMENT, "already", () -> editor.create("ann", rights("*")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "[]", "{}", "LINE LINE", "LINE\nLINE", "{\"expires\":1,REST"})
    void aMalformedFileAdmitsNobody(String damage) throws IOException {
        String line = Files.readString(file).strip();
        Files.writeString(file, damage.replace("LINE", line).replace("REST", line.substring(1)));

        refused(ErrorCode.TOKEN_REFUSED, "admits nobody", () -> access.admit("Bearer " + secret));
        refused(ErrorCode.FILE_UNREADABLE, "principal", () -> TokenFile.open(file));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aFileThatAWindowsEditorHasSavedHoldsTheSameTokens(String charset) throws IOException {
        List<Principal> before = TokenFile.open(file).principals();

        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"), Charset.forName(charset));

        assertThat(TokenFile.open(file).principals()).isNotEmpty().isEqualTo(before);
    }

    @Test
    void theFileIsPrivateUntilItsOwnerSaysOtherwise() throws IOException {
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));

        editor.revoke("ann");

        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-r-----"));
    }

    @ParameterizedTest
    @CsvSource({
        "server.crt, other.key, not that of the certificate",
        "server.key, server.key, BEGIN CERTIFICATE",
        "server.crt, server.crt, BEGIN PRIVATE KEY",
        "server.crt, missing.key, no such file"
    })
    void unusableTlsFilesAreRefused(String certificate, String key, String why) {
        refused(ErrorCode.FILE_UNREADABLE, why, () -> tls(certificate, key));
    }

    private static TlsIdentity tls(String certificate, String key) {
        return TlsIdentity.read(keys.resolve(certificate), keys.resolve(key));
    }

    private static List<Right> rights(String... tables) {
        return Stream.of(tables).map(Right::parse).toList();
    }

    private static void refused(ErrorCode code, String why, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(why)
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(code));
    }
}
