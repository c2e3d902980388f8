package dev.lockstep.expressions.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** Bytes as text and back: {@code encode}, {@code decode}, {@code convert_from} and the digests. */
public final class Encodings {
    private static final Base64.Encoder BASE64 = Base64.getMimeEncoder(76, new byte[] {'\n'});
    private static final int BYTES_PER_LINE = 57;

    private Encodings() {}

    public static String encode(byte[] bytes, String format) {
        return switch (format.toLowerCase(Locale.ROOT)) {
            case "hex" -> HexFormat.of().formatHex(bytes);
            case "base64" ->
                BASE64.encodeToString(bytes) + (bytes.length > 0 && bytes.length % BYTES_PER_LINE == 0 ? "\n" : "");
            case "escape" -> escape(bytes);
            default -> throw unknown(format);
        };
    }

    public static byte[] decode(String text, String format) {
        return switch (format.toLowerCase(Locale.ROOT)) {
            case "hex" -> (byte[]) TextForm.parse(Kind.BYTEA, "\\x" + text);
            case "base64" -> base64(text.replaceAll("[ \t\r\n]", ""));
            case "escape" -> {
                // The leading letter keeps the text from being read as hexadecimal.
                byte[] bytes = (byte[]) TextForm.parse(Kind.BYTEA, "e" + text);
                yield Arrays.copyOfRange(bytes, 1, bytes.length);
            }
            default -> throw unknown(format);
        };
    }

    private static String escape(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (byte next : bytes) {
            text.append(next <= 0 ? String.format("\\%03o", next) : next == '\\' ? "\\\\" : Character.toString(next));
        }
        return text.toString();
    }

    private static byte[] base64(String text) {
        if (text.length() % 4 != 0) {
            throw ErrorCode.VALUE_INVALID.error("invalid base64 end sequence");
        }
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw ErrorCode.VALUE_INVALID.error("invalid base64 sequence");
        }
    }

    public static byte[] convertTo(String text, String encoding) {
        Charset charset = charset(encoding);
        if (!charset.newEncoder().canEncode(text)) {
            throw ErrorCode.VALUE_INVALID.error("a character has no equivalent in encoding " + encoding);
        }
        return text.getBytes(charset);
    }

    public static String convertFrom(byte[] bytes, String encoding) {
        Charset charset = charset(encoding);
        String text = new String(bytes, charset);
        if (text.indexOf(0) >= 0 || !Arrays.equals(text.getBytes(charset), bytes)) {
            throw ErrorCode.VALUE_INVALID.error("invalid byte sequence for encoding " + encoding);
        }
        return text;
    }

    private static Charset charset(String name) {
        return switch (name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "")) {
            case "utf8", "unicode" -> UTF_8;
            case "latin1", "iso88591" -> StandardCharsets.ISO_8859_1;
            default ->
                throw ErrorCode.VALUE_INVALID.error("the encoding " + name + " is not supported, only UTF8 and LATIN1");
        };
    }

    public static byte[] digest(String algorithm, byte[] bytes) {
        try {
            return MessageDigest.getInstance(algorithm).digest(bytes);
        } catch (java.security.NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String md5(byte[] bytes) {
        return HexFormat.of().formatHex(digest("MD5", bytes));
    }

    private static LockstepException unknown(String format) {
        return ErrorCode.VALUE_INVALID.error("unrecognized encoding: \"" + format + "\"");
    }
}
