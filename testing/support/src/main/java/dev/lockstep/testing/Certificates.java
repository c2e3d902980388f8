package dev.lockstep.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Self-signed certificates for the user ann at 127.0.0.1. */
public final class Certificates {
    private static final String KEYSTORE_PASSWORD = "scratch";

    private Certificates() {}

    /** Writes {@code name.crt} and {@code name.key} into a folder. */
    public static void create(Path keys, String name) throws Exception {
        Path file = keys.resolve(name + ".p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString()));
        keytool.addAll(
                List.of("-genkeypair -keyalg RSA -alias key -dname CN=ann -ext san=ip:127.0.0.1".split(" ", -1)));
        keytool.addAll(List.of("-keystore", file.toString(), "-storepass", KEYSTORE_PASSWORD));
        if (new ProcessBuilder(keytool).start().waitFor() != 0) {
            throw new IOException("keytool failed: " + keytool);
        }
        KeyStore store = KeyStore.getInstance(file.toFile(), KEYSTORE_PASSWORD.toCharArray());
        writePem(keys, name + ".crt", "CERTIFICATE", store.getCertificate("key").getEncoded());
        writePem(
                keys,
                name + ".key",
                "PRIVATE KEY",
                store.getKey("key", KEYSTORE_PASSWORD.toCharArray()).getEncoded());
    }

    private static void writePem(Path keys, String name, String label, byte[] content) throws IOException {
        String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        Path file = Files.writeString(
                keys.resolve(name), "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(label, text));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    }
}
