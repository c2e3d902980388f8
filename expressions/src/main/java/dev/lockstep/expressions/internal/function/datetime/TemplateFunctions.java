package dev.lockstep.expressions.internal.function.datetime;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.BIGINT;
import static dev.lockstep.expressions.internal.ValueType.DATE;
import static dev.lockstep.expressions.internal.ValueType.DOUBLE;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.INTERVAL;
import static dev.lockstep.expressions.internal.ValueType.NUMERIC;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMP;
import static dev.lockstep.expressions.internal.ValueType.TIMESTAMPTZ;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.calendar.DateParts;
import dev.lockstep.expressions.internal.calendar.DateReader;
import dev.lockstep.expressions.internal.calendar.DateTemplate;
import dev.lockstep.expressions.internal.calendar.DateWriter;
import dev.lockstep.expressions.internal.calendar.Zone;
import dev.lockstep.expressions.internal.text.NumberTemplate;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Temporals;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** Writes values by a template, and reads dates by one. */
public final class TemplateFunctions {
    private static final int DIGITS_OF_REAL = 6;
    private static final int DIGITS_OF_DOUBLE = 15;

    private TemplateFunctions() {}

    public static List<Overload> all() {
        return List.of(
                writing(TIMESTAMP, false),
                writing(TIMESTAMPTZ, true).printing(),
                define("to_char", INTERVAL, TEXT)
                        .returns(
                                TEXT.orNull(),
                                in -> in.bytes(1).length == 0
                                        ? Optional.empty()
                                        : Optional.of(DateWriter.write(in.interval(0), spans(in))))
                        .checking(TemplateFunctions::spans, 1)
                        .total(),
                writing(INTEGER, (in, template) -> template.write(BigDecimal.valueOf(in.whole(0)))),
                writing(BIGINT, (in, template) -> template.write(BigDecimal.valueOf(in.whole(0)))),
                writing(NUMERIC, (in, template) -> template.write(in.numeric(0))),
                writing(ValueType.stored(Kind.REAL), (in, template) -> template.write(in.real(0), DIGITS_OF_REAL)),
                writing(DOUBLE, (in, template) -> template.write(in.real(0), DIGITS_OF_DOUBLE)),
                reading("to_date", DATE, (parts, zone) -> parts.date()),
                reading("to_timestamp", TIMESTAMPTZ, DateParts::timestamp).needing(CallLocale.Need.ZONE));
    }

    /** The source's format symbols that a call can write. The source is asked only for {@code to_char}. */
    public static FormatSymbols symbolsOf(Expression.Call call, Supplier<FormatSymbols> source) {
        if (!call.function().name().equals("to_char")) {
            return FormatSymbols.C;
        }
        Kind kind = call.operands().get(0).type().kind();
        if (kind == Kind.INTERVAL) {
            return FormatSymbols.C;
        }
        if (call.operands().get(1) instanceof Expression.Literal literal && literal.value() instanceof byte[] bytes) {
            String template = new String(bytes, UTF_8);
            return source.get()
                    .only(
                            kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ
                                    ? new DateTemplate(template).symbolKeys()
                                    : new NumberTemplate(template, FormatSymbols.C).symbolKeys());
        }
        return source.get();
    }

    private static Overload writing(ValueType<Long> stamp, boolean zoned) {
        return define("to_char", stamp, TEXT)
                .returns(
                        TEXT.orNull(),
                        in -> in.bytes(1).length == 0 || !Temporals.isFinite(in.whole(0))
                                ? Optional.empty()
                                : Optional.of(DateWriter.write(
                                        in.whole(0),
                                        zoned ? Optional.of(in.zoneOf(0)) : Optional.empty(),
                                        dates(in),
                                        in.locale().symbols())))
                .checking(TemplateFunctions::dates, 1)
                .total();
    }

    private static Overload writing(ValueType<?> number, BiFunction<Arguments, NumberTemplate, String> write) {
        Function<Arguments, NumberTemplate> template = in -> in.parsed(
                1,
                NumberTemplate.class,
                text -> new NumberTemplate(text, in.locale().symbols()));
        return define("to_char", number, TEXT)
                .returns(TEXT, in -> write.apply(in, template.apply(in)))
                .checking(template, 1);
    }

    private static Overload reading(String name, ValueType<Long> result, BiFunction<DateParts, Zone, Long> assemble) {
        Function<Arguments, DateTemplate> template = in -> in.parsed(1, DateTemplate.class, DateReader::template);
        return define(name, TEXT, TEXT)
                .returns(
                        result,
                        in -> assemble.apply(
                                DateReader.read(in.text(0), template.apply(in)),
                                in.locale().zone()))
                .checking(template, 1);
    }

    private static DateTemplate dates(Arguments in) {
        return in.parsed(1, DateTemplate.class, DateTemplate::new);
    }

    private static DateTemplate spans(Arguments in) {
        return in.parsed(1, DateTemplate.class, DateWriter::templateForIntervals);
    }
}
