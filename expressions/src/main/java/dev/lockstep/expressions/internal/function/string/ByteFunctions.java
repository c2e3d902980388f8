package dev.lockstep.expressions.internal.function.string;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.BYTEA;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.text.Encodings;
import dev.lockstep.expressions.internal.text.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Digests, encodings, and the functions of text that also take a bytea. */
public final class ByteFunctions {
    private ByteFunctions() {}

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>(List.of(
                define("||", BYTEA, BYTEA)
                        .returns(BYTEA, in -> concatenate(in.bytes(0), in.bytes(1)))
                        .total(),
                define("length", BYTEA)
                        .returns(INTEGER, in -> in.bytes(0).length)
                        .total(),
                define("octet_length", BYTEA)
                        .returns(INTEGER, in -> in.bytes(0).length)
                        .total(),
                define("position", BYTEA, BYTEA)
                        .returns(INTEGER, in -> Texts.position(asText(in, 0), asText(in, 1)))
                        .total(),
                define("get_byte", BYTEA, INTEGER).returns(INTEGER, in -> byteAt(in.bytes(0), in.integer(1))),
                define("md5", TEXT)
                        .returns(TEXT, in -> Encodings.md5(in.bytes(0)))
                        .total(),
                define("md5", BYTEA)
                        .returns(TEXT, in -> Encodings.md5(in.bytes(0)))
                        .total(),
                define("encode", BYTEA, TEXT)
                        .returns(TEXT, in -> Encodings.encode(in.bytes(0), in.text(1)))
                        .checking(in -> Encodings.encode(new byte[0], in.text(1)), 1)
                        .total(),
                define("decode", TEXT, TEXT)
                        .returns(BYTEA, in -> Encodings.decode(in.text(0), in.text(1)))
                        .checking(in -> Encodings.decode("", in.text(1)), 1),
                define("convert_to", TEXT, TEXT)
                        .returns(BYTEA, in -> Encodings.convertTo(in.text(0), in.text(1)))
                        .checking(in -> Encodings.convertTo("", in.text(1)), 1),
                define("convert_from", BYTEA, TEXT)
                        .returns(TEXT, in -> Encodings.convertFrom(in.bytes(0), in.text(1)))
                        .checking(in -> Encodings.convertTo("", in.text(1)), 1)));
        for (String name : List.of("substring", "substr")) {
            all.add(define(name, BYTEA, INTEGER)
                    .returns(
                            BYTEA,
                            in -> Texts.slice(asText(in, 0), in.whole(1) - 1, Long.MAX_VALUE)
                                    .getBytes(ISO_8859_1))
                    .total());
            all.add(define(name, BYTEA, INTEGER, INTEGER)
                    .returns(
                            BYTEA,
                            in -> Texts.substring(asText(in, 0), in.whole(1), in.whole(2))
                                    .getBytes(ISO_8859_1)));
        }
        for (int bits : List.of(224, 256, 384, 512)) {
            all.add(define("sha" + bits, BYTEA)
                    .returns(BYTEA, in -> Encodings.digest("SHA-" + bits, in.bytes(0)))
                    .total());
        }
        return all;
    }

    static byte[] concatenate(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    /** With a character for each byte. */
    static String asText(Arguments in, int index) {
        return new String(in.bytes(index), ISO_8859_1);
    }

    private static int byteAt(byte[] bytes, int index) {
        if (index < 0 || index >= bytes.length) {
            throw FunctionErrors.invalid("index " + index + " out of valid range, 0.." + (bytes.length - 1));
        }
        return Byte.toUnsignedInt(bytes[index]);
    }
}
