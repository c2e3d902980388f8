package dev.lockstep.access.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** One line of a token file. A secret is 256 random bits, so a plain hash needs neither salt nor stretching. */
record TokenEntry(Principal principal, String hash) {
    static final Pattern NAME = Pattern.compile("\\w[\\w.@-]{0,63}");
    private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");
    private static final int SECRET_BYTES = 32;
    private static final JsonFactory JSON = new JsonFactory().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

    /** A new random token. Its fixed prefix lets secret scanners recognise a leaked one. */
    static String newSecret() {
        byte[] random = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(random);
        return "lockstep_" + Base64.getUrlEncoder().withoutPadding().encodeToString(random);
    }

    static String hashOf(String secret) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(secret.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** An unknown field is refused, since a later release may use it to narrow the rights. */
    static TokenEntry parse(String line) throws IOException {
        String name = "";
        String hash = "";
        List<Right> rights = new ArrayList<>();
        try (JsonParser json = JSON.createParser(line)) {
            require(json.nextToken() == JsonToken.START_OBJECT);
            while (json.nextToken() == JsonToken.FIELD_NAME) {
                switch (json.currentName()) {
                    case "principal" -> name = text(json);
                    case "sha256" -> hash = text(json);
                    case "tables" -> readRights(json, rights);
                    default -> require(false);
                }
            }
            require(json.nextToken() == null);
        }
        require(NAME.matcher(name).matches() && HASH.matcher(hash).matches());
        return new TokenEntry(new Principal(name, rights), hash);
    }

    private static void readRights(JsonParser json, List<Right> rights) throws IOException {
        require(json.nextToken() == JsonToken.START_ARRAY);
        while (json.nextToken() == JsonToken.VALUE_STRING) {
            rights.add(Right.parse(json.getText()));
        }
        require(json.currentToken() == JsonToken.END_ARRAY);
    }

    private static String text(JsonParser json) throws IOException {
        require(json.nextToken() == JsonToken.VALUE_STRING);
        return json.getText();
    }

    private static void require(boolean isWellFormed) throws IOException {
        if (!isWellFormed) {
            throw new IOException("not a token");
        }
    }

    void write(JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("principal", principal.name());
        json.writeStringField("sha256", hash);
        json.writeArrayFieldStart("tables");
        for (Right right : principal.rights()) {
            json.writeString(right.toString());
        }
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
    }
}
