package dev.lockstep.expressions.internal.function.json;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.ANY;
import static dev.lockstep.expressions.internal.ValueType.ANYARRAY;
import static dev.lockstep.expressions.internal.ValueType.ANYELEMENT;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.JSON;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.TEXT_ARRAY;
import static dev.lockstep.expressions.internal.ValueType.UTF8;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.calendar.ZonedText;
import dev.lockstep.expressions.internal.document.JsonFlavor;
import dev.lockstep.expressions.internal.document.JsonRewriter;
import dev.lockstep.format.internal.type.Json;
import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions and operators that json and jsonb both have. */
public final class JsonFunctions {
    private final JsonFlavor notation;
    private final ValueType<byte[]> document;
    private final String prefix;

    private JsonFunctions(JsonFlavor notation) {
        this.notation = notation;
        this.document = ValueType.stored(notation.kind());
        this.prefix = notation.kind().sqlName();
    }

    public static List<Overload> all() {
        List<Overload> all = new ArrayList<>();
        for (JsonFlavor notation : JsonFlavor.values()) {
            JsonFunctions family = new JsonFunctions(notation);
            Stream.of(
                            family.readers(),
                            family.builders().stream().map(Overload::printing).toList(),
                            family.sets())
                    .forEach(all::addAll);
        }
        all.add(define("array_to_json", ANYARRAY)
                .returns(JSON, in -> Json.of(spelledType(in, 0), spelled(in, 0)))
                .printing()
                .total());
        return all;
    }

    private List<Overload> readers() {
        Function<Arguments, Optional<byte[]>> byKey = in -> notation.member(in.bytes(0), in.bytes(1));
        Function<Arguments, Optional<byte[]>> byIndex = in -> notation.element(in.bytes(0), in.whole(1));
        Function<Arguments, Optional<byte[]>> byPath = in -> notation.follow(in.bytes(0), in.elements(1));
        Function<Arguments, Optional<byte[]>> bySteps = in -> notation.follow(
                in.bytes(0), IntStream.range(1, in.count()).mapToObj(in::value).toList());
        return List.of(
                part(define("->", document, TEXT), byKey),
                part(define("->", document, INTEGER), byIndex),
                part(define("#>", document, TEXT_ARRAY), byPath),
                part(define(prefix + "_extract_path", document, TEXT).variadic(), bySteps),
                text(define("->>", document, TEXT), byKey),
                text(define("->>", document, INTEGER), byIndex),
                text(define("#>>", document, TEXT_ARRAY), byPath),
                text(define(prefix + "_extract_path_text", document, TEXT).variadic(), bySteps),
                define(prefix + "_typeof", document)
                        .returns(TEXT, in -> Json.shape(in.bytes(0)).sqlName())
                        .total(),
                define(prefix + "_array_length", document)
                        .returns(INTEGER, in -> elements(in).size()));
    }

    private Overload part(Signature signature, Function<Arguments, Optional<byte[]>> find) {
        return safeForJsonb(signature.returns(document.orNull(), find));
    }

    private Overload text(Signature signature, Function<Arguments, Optional<byte[]>> find) {
        return safeForJsonb(
                signature.returns(UTF8.orNull(), in -> find.apply(in).map(notation::text)));
    }

    /**
     * Marks a function as unable to fail on jsonb. On json it can, because a json may hold an escape that no text can
     * represent.
     */
    private Overload safeForJsonb(Overload function) {
        return notation == JsonFlavor.JSONB ? function.total() : function;
    }

    private List<Overload> builders() {
        return List.of(
                define("to_" + prefix, ANYELEMENT)
                        .returns(document, in -> argument(in, 0))
                        .totalIf(this::convertSafely),
                define(prefix + "_build_array")
                        .returns(document, this::buildArray)
                        .total(),
                define(prefix + "_build_array", ANY)
                        .variadic()
                        .returns(document, this::buildArray)
                        .seeingNulls()
                        .totalIf(this::convertSafely),
                define(prefix + "_build_object")
                        .returns(document, this::buildObject)
                        .total(),
                define(prefix + "_build_object", ANY)
                        .variadic()
                        .returns(document, this::buildObject)
                        .seeingNulls()
                        .totalIf(operands -> convertSafely(operands) && haveLiteralKeys(operands)),
                safeForJsonb(define(prefix + "_strip_nulls", document)
                        .returns(document, in -> JsonRewriter.withoutNulls(notation, in.bytes(0)))));
    }

    private byte[] argument(Arguments in, int index) {
        return notation.of(spelledType(in, index), spelled(in, index));
    }

    private static Type spelledType(Arguments in, int index) {
        return ZonedText.spelledType(in.type(index));
    }

    private static @Nullable Object spelled(Arguments in, int index) {
        return in.isNull(index) ? null : ZonedText.spelled(in.type(index), in.value(index), in.zoneOf(index), true);
    }

    private byte[] buildArray(Arguments in) {
        return Json.join(
                "[",
                ", ",
                "]",
                IntStream.range(0, in.count()).mapToObj(i -> argument(in, i)).toList());
    }

    private byte[] buildObject(Arguments in) {
        if (in.count() % 2 == 1) {
            throw FunctionErrors.invalid(prefix + "_build_object needs a value for each key");
        }
        List<byte[]> keys = new ArrayList<>();
        List<byte[]> values = new ArrayList<>();
        for (int i = 0; i < in.count(); i += 2) {
            keys.add(Json.key(spelledType(in, i), spelled(in, i)));
            values.add(argument(in, i + 1));
        }
        return notation.object(keys, values);
    }

    private boolean convertSafely(List<Expression> operands) {
        return notation == JsonFlavor.JSON
                || operands.stream()
                        .noneMatch(operand -> operand.type().scalar().kind() == Kind.JSON);
    }

    private static boolean haveLiteralKeys(List<Expression> operands) {
        return operands.size() % 2 == 0
                && IntStream.range(0, operands.size() / 2)
                        .allMatch(i -> operands.get(2 * i) instanceof Expression.Literal key
                                && key.type().kind() == Kind.TEXT
                                && key.value() != null);
    }

    /** The columns of the functions that return sets, as arrays. */
    private List<Overload> sets() {
        Function<Arguments, List<byte[]>> keys =
                in -> members(in).stream().map(Json.Member::key).toList();
        Function<Arguments, List<byte[]>> values =
                in -> members(in).stream().map(Json.Member::value).toList();
        return List.of(
                parts("_array_elements", this::elements),
                texts("_array_elements_text", this::elements),
                texts("_object_keys", keys),
                parts("_each", values),
                texts("_each_text", values));
    }

    private Overload parts(String name, Function<Arguments, List<byte[]>> find) {
        return define(Signature.asArray(prefix + name), document)
                .returns(ValueType.arrayOf(notation.kind()), find::apply);
    }

    private Overload texts(String name, Function<Arguments, List<byte[]>> find) {
        return define(Signature.asArray(prefix + name), document)
                .returns(
                        ValueType.arrayOf(Kind.TEXT),
                        in -> find.apply(in).stream().map(notation::text).toList());
    }

    private List<byte[]> elements(Arguments in) {
        return Json.elements(require(Jsonb.Shape.ARRAY, in.bytes(0)));
    }

    private List<Json.Member> members(Arguments in) {
        return Json.members(require(Jsonb.Shape.OBJECT, in.bytes(0)));
    }

    private byte[] require(Jsonb.Shape shape, byte[] value) {
        if (Json.shape(value) != shape) {
            throw FunctionErrors.invalid(
                    "a " + prefix + " " + Json.shape(value).sqlName() + " is not an " + shape.sqlName());
        }
        return value;
    }
}
