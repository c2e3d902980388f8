package dev.lockstep.format.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Stored rows were made by {@link TextForm}, and a keyless row is found by its bytes, so the two must agree on every text. */
class TextCellParserTest {
    private static final byte[] TELLING_BYTES = "0123456789-+.:e \\xfT".getBytes(UTF_8);

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            BOOLEAN     ; t|f
            SMALLINT    ; 0|-32768|32767
            INTEGER     ; -7|-2147483648|2147483647
            BIGINT      ; 9223372036854775807|-9223372036854775807|1234567890123456789
            NUMERIC     ; 0.00|-19.98|922337203685477580.7|0.000000000000000001|4200
            REAL        ; -0|0.1|16777216|1.6777215|0.0001234567
            DOUBLE      ; -0|0.1|9007199254740992|-123456.789012345|0.000123456789012345
            TEXT        ; plain text of some length|žluť 🐘 € \uD7FF \uDBFF\uDFFF|a
            CHAR        ; 'ab   '
            OTHER       ; (1,"two")
            DATE        ; 2024-02-29|0001-01-01|9999-12-31|1969-12-31
            TIMESTAMP   ; 2024-02-29 23:59:59|1969-12-31 00:00:00.000001
            TIMESTAMPTZ ; 2024-02-29 23:59:59+00|0001-01-01 12:00:00.25+00
            TIME        ; 00:00:00|23:59:59.999999
            UUID        ; a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            BYTEA       ; \\x|\\x00ff5c0a
            ENUM        ; sad|glad|é
            """)
    void usualFormsAreReadFromBytesAndEveryDamagedOneAsTextFormReadsIt(Kind kind, String samples) {
        Type type = kind == Kind.ENUM ? Type.enumOf("mood", List.of("glad", "é", "sad")) : Type.of(kind);
        TextCellParser parser = new TextCellParser(type);
        Random random = new Random(kind.name().hashCode());
        for (String sample : samples.split("\\|", -1)) {
            byte[] text = sample.getBytes(UTF_8);
            assertThat(parser.parseUsualForm(text, 0, text.length, new RowWriter()))
                    .as(sample)
                    .isTrue();
            requireAgreement(type, parser, text);
            for (int round = 0; round < 400; round++) {
                requireAgreement(type, parser, damaged(round % 2 == 0 ? text : damaged(text, random), random));
            }
        }
    }

    @Test
    void textThatIsNoUtf8IsMendedAsJavaDoes() {
        TextCellParser parser = new TextCellParser(Type.TEXT);
        for (String hex : List.of("80", "c0af", "c3", "e09fbf", "eda080", "f08fbfbf", "f4908080", "f888808080")) {
            requireAgreement(Type.TEXT, parser, HexFormat.of().parseHex(hex));
        }
    }

    private static byte[] damaged(byte[] text, Random random) {
        byte[] damaged = Arrays.copyOf(text, Math.max(0, text.length + random.nextInt(-1, 2)));
        if (damaged.length > 0) {
            damaged[damaged.length > text.length ? text.length : random.nextInt(damaged.length)] =
                    random.nextInt(4) == 0
                            ? (byte) random.nextInt(256)
                            : TELLING_BYTES[random.nextInt(TELLING_BYTES.length)];
        }
        return damaged;
    }

    /** The text lies between digits, which would show a read beyond its range. */
    private static void requireAgreement(Type type, TextCellParser parser, byte[] text) {
        byte[] framed = new byte[text.length + 2];
        Arrays.fill(framed, (byte) '1');
        System.arraycopy(text, 0, framed, 1, text.length);
        String string = new String(text, UTF_8);

        assertThat(outcome(row -> parser.parse(framed, 1, 1 + text.length, row)))
                .as(string)
                .isEqualTo(outcome(row -> row.putValue(TextForm.parse(type, string))));
    }

    private static String outcome(Consumer<RowWriter> parse) {
        RowWriter row = new RowWriter();
        String failure = "";
        try {
            parse.accept(row);
        } catch (LockstepException e) {
            failure = e.code().name();
        }
        return failure + HexFormat.of().formatHex(row.finish());
    }
}
