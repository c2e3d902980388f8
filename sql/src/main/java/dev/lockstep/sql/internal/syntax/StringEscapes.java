package dev.lockstep.sql.internal.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The backslash escapes of an {@code E'...'} string. */
final class StringEscapes {
    private static final Pattern PIECE = Pattern.compile(
            "(?<plain>[^\\\\]++)|\\\\(?<octal>[0-7]{1,3})|\\\\x(?<hex>\\p{XDigit}{1,2})"
                    + "|(?<unicode>(?:\\\\u\\p{XDigit}{4}|\\\\U\\p{XDigit}{8})++)|\\\\(?<single>.)",
            Pattern.DOTALL);

    private StringEscapes() {}

    static String decode(String escaped, Location location) {
        // Octal and hexadecimal escapes give bytes, several of which may make one character.
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            for (Matcher piece = PIECE.matcher(escaped); piece.find(); ) {
                if (piece.group("octal") != null) {
                    bytes.write(Integer.parseInt(piece.group("octal"), 8));
                } else if (piece.group("hex") != null) {
                    bytes.write(Integer.parseInt(piece.group("hex"), 16));
                } else {
                    String text = characters(piece);
                    if (!UTF_8.newEncoder().canEncode(text)) {
                        throw new CharacterCodingException();
                    }
                    bytes.writeBytes(text.getBytes(UTF_8));
                }
            }
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes.toByteArray()))
                    .toString();
        } catch (CharacterCodingException | IllegalArgumentException e) {
            throw location.error(ErrorCode.SQL_SYNTAX, "the string's escapes do not make valid Unicode");
        }
    }

    private static String characters(Matcher piece) {
        if (piece.group("plain") != null) {
            return piece.group();
        } else if (piece.group("unicode") != null) {
            return Stream.of(piece.group().substring(2).split("\\\\[uU]"))
                    .map(digits -> Character.toString(Integer.parseInt(digits, 16)))
                    .collect(Collectors.joining());
        }
        return switch (piece.group("single")) {
            case "b" -> "\b";
            case "f" -> "\f";
            case "n" -> "\n";
            case "r" -> "\r";
            case "t" -> "\t";
            case "u", "U" -> throw new IllegalArgumentException("too few digits");
            default -> piece.group("single");
        };
    }
}
