package dev.lockstep.expressions.internal.function.string;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.ANY;
import static dev.lockstep.expressions.internal.ValueType.ANYELEMENT;
import static dev.lockstep.expressions.internal.ValueType.ANYNONARRAY;
import static dev.lockstep.expressions.internal.ValueType.BIGINT;
import static dev.lockstep.expressions.internal.ValueType.BOOLEAN;
import static dev.lockstep.expressions.internal.ValueType.CHAR;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.UTF8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.expressions.internal.text.FormatTemplate;
import dev.lockstep.expressions.internal.text.Quoting;
import dev.lockstep.expressions.internal.text.Texts;
import dev.lockstep.format.internal.type.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Measures, cuts, joins and changes text. */
public final class TextFunctions {
    private TextFunctions() {}

    public static List<Overload> all() {
        return Stream.of(measuring(), cutting(), joining(), changing())
                .flatMap(List::stream)
                .map(Overload::printing)
                .toList();
    }

    private static List<Overload> measuring() {
        List<Overload> all = new ArrayList<>();
        for (String name : List.of("length", "char_length", "character_length")) {
            all.add(define(name, TEXT)
                    .returns(INTEGER, in -> Texts.length(in.text(0)))
                    .total());
        }
        Overload position = define("position", TEXT, TEXT)
                .returns(INTEGER, in -> Texts.position(in.text(0), in.text(1)))
                .needing(CallLocale.Need.EXACTNESS)
                .total();
        Overload startsWith = define("starts_with", TEXT, TEXT)
                .returns(BOOLEAN, in -> in.text(0).startsWith(in.text(1)))
                .needing(CallLocale.Need.EXACTNESS)
                .total();
        Collections.addAll(
                all,
                position,
                position.named("strpos"),
                startsWith,
                startsWith.named("^@"),
                define("octet_length", TEXT)
                        .returns(INTEGER, in -> in.bytes(0).length)
                        .total(),
                define("octet_length", CHAR)
                        .returns(INTEGER, in -> in.bytes(0).length)
                        .total(),
                define("bit_length", TEXT).returns(INTEGER, in ->
                        (int) Kind.INTEGER.checkRange(8L * in.bytes(0).length)),
                define("ascii", TEXT)
                        .returns(
                                INTEGER,
                                in -> in.text(0).codePoints().findFirst().orElse(0))
                        .total());
        return all;
    }

    private static List<Overload> cutting() {
        Overload rest = define("substring", TEXT, INTEGER)
                .returns(TEXT, in -> Texts.slice(in.text(0), in.whole(1) - 1, Long.MAX_VALUE))
                .total();
        Overload part = define("substring", TEXT, INTEGER, INTEGER)
                .returns(TEXT, in -> Texts.substring(in.text(0), in.whole(1), in.whole(2)))
                .totalIf(operands -> Expressions.isPositiveConstant(operands.get(2)));
        return List.of(
                rest,
                rest.named("substr"),
                part,
                part.named("substr"),
                define("left", TEXT, INTEGER)
                        .returns(TEXT, in -> Texts.left(in.text(0), in.whole(1)))
                        .total(),
                define("right", TEXT, INTEGER)
                        .returns(TEXT, in -> Texts.right(in.text(0), in.integer(1)))
                        .total(),
                define("btrim", TEXT, TEXT)
                        .withDefaults(" ")
                        .returns(TEXT, in -> Texts.trim(in.text(0), in.text(1)))
                        .total(),
                define("ltrim", TEXT, TEXT)
                        .withDefaults(" ")
                        .returns(TEXT, in -> Texts.trimStart(in.text(0), in.text(1)))
                        .total(),
                define("rtrim", TEXT, TEXT)
                        .withDefaults(" ")
                        .returns(TEXT, in -> Texts.trimEnd(in.text(0), in.text(1)))
                        .total(),
                define("split_part", TEXT, TEXT, INTEGER)
                        .returns(TEXT, in -> Texts.splitPart(in.text(0), in.text(1), in.integer(2)))
                        .totalIf(operands -> Expressions.isPositiveConstant(operands.get(2))));
    }

    private static List<Overload> joining() {
        return List.of(
                define("||", TEXT, TEXT)
                        .returns(UTF8, in -> ByteFunctions.concatenate(in.bytes(0), in.bytes(1)))
                        .total(),
                define("||", TEXT, ANYNONARRAY)
                        .returns(TEXT, in -> in.text(0) + cast(in, 1))
                        .total(),
                define("||", ANYNONARRAY, TEXT)
                        .returns(TEXT, in -> cast(in, 0) + in.text(1))
                        .total(),
                define("concat", ANY)
                        .variadic()
                        .returns(TEXT, in -> join("", printed(in, 0)))
                        .seeingNulls()
                        .total(),
                define("concat_ws", TEXT, ANY)
                        .variadic()
                        .returns(TEXT.orNull(), in -> first(in).map(separator -> join(separator, printed(in, 1))))
                        .seeingNulls()
                        .total(),
                define("format", TEXT).returns(TEXT, in -> FormatTemplate.fill(in.text(0), List.of())),
                define("format", TEXT, ANY)
                        .variadic()
                        .returns(
                                TEXT.orNull(),
                                in -> first(in).map(template -> FormatTemplate.fill(template, printed(in, 1))))
                        .seeingNulls(),
                define("repeat", TEXT, INTEGER).returns(TEXT, in -> Texts.repeat(in.text(0), in.integer(1))),
                define("lpad", TEXT, INTEGER, TEXT)
                        .withDefaults(" ")
                        .returns(TEXT, in -> Texts.padStart(in.text(0), in.integer(1), in.text(2))),
                define("rpad", TEXT, INTEGER, TEXT)
                        .withDefaults(" ")
                        .returns(TEXT, in -> Texts.padEnd(in.text(0), in.integer(1), in.text(2))));
    }

    private static List<Overload> changing() {
        return List.of(
                define("upper", TEXT)
                        .returns(TEXT, in -> in.letters().upper(in.text(0)))
                        .needing(CallLocale.Need.CASE)
                        .total(),
                define("lower", TEXT)
                        .returns(TEXT, in -> in.letters().lower(in.text(0)))
                        .needing(CallLocale.Need.CASE)
                        .total(),
                define("initcap", TEXT)
                        .returns(TEXT, in -> in.letters().capitalize(in.text(0)))
                        .needing(CallLocale.Need.CASE)
                        .total(),
                define("reverse", TEXT)
                        .returns(
                                TEXT,
                                in -> new StringBuilder(in.text(0)).reverse().toString())
                        .total(),
                define("replace", TEXT, TEXT, TEXT)
                        .returns(TEXT, in -> Texts.replace(in.text(0), in.text(1), in.text(2))),
                define("translate", TEXT, TEXT, TEXT)
                        .returns(TEXT, in -> Texts.translate(in.text(0), in.text(1), in.text(2)))
                        .total(),
                define("overlay", TEXT, TEXT, INTEGER)
                        .returns(
                                TEXT,
                                in -> Texts.overlay(in.text(0), in.text(1), in.whole(2), Texts.length(in.text(1)))),
                define("overlay", TEXT, TEXT, INTEGER, INTEGER)
                        .returns(TEXT, in -> Texts.overlay(in.text(0), in.text(1), in.whole(2), in.whole(3))),
                define("chr", INTEGER).returns(TEXT, in -> Texts.character(in.integer(0))),
                define("to_hex", INTEGER)
                        .returns(TEXT, in -> Integer.toHexString(in.integer(0)))
                        .total(),
                define("to_hex", BIGINT)
                        .returns(TEXT, in -> Long.toHexString(in.whole(0)))
                        .total(),
                define("quote_ident", TEXT)
                        .returns(TEXT, in -> Quoting.name(in.text(0)))
                        .total(),
                define("quote_literal", TEXT)
                        .returns(TEXT, in -> Quoting.literal(in.text(0)))
                        .total(),
                define("quote_literal", ANYELEMENT)
                        .returns(TEXT, in -> Quoting.literal(cast(in, 0)))
                        .total(),
                define("quote_nullable", TEXT)
                        .returns(TEXT, in -> Quoting.literal(first(in).orElse(null)))
                        .seeingNulls()
                        .total(),
                define("quote_nullable", ANYELEMENT)
                        .returns(TEXT, in -> Quoting.literal(in.isNull(0) ? null : cast(in, 0)))
                        .seeingNulls()
                        .total());
    }

    private static Optional<String> first(Arguments in) {
        return in.isNull(0) ? Optional.empty() : Optional.of(in.text(0));
    }

    private static String cast(Arguments in, int index) {
        return ZonedText.format(in.type(index), in.value(index), in.zoneOf(index));
    }

    private static List<@Nullable String> printed(Arguments in, int from) {
        List<@Nullable String> texts = new ArrayList<>();
        for (int i = from; i < in.count(); i++) {
            texts.add(in.isNull(i) ? null : ZonedText.print(in.type(i), in.value(i), in.zoneOf(i)));
        }
        return texts;
    }

    private static String join(String separator, List<@Nullable String> texts) {
        return texts.stream().filter(Objects::nonNull).collect(Collectors.joining(separator));
    }
}
