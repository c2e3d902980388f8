package dev.lockstep.expressions.internal.function.json;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.BOOLEAN;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.JSONB;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.TEXT_ARRAY;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.document.JsonRewriter;
import dev.lockstep.expressions.internal.document.JsonbContainment;
import dev.lockstep.expressions.internal.document.JsonbEdits;
import dev.lockstep.expressions.internal.document.JsonbPathEdit;
import java.util.List;
import java.util.Objects;

/** The tests and edits that only jsonb has. */
public final class JsonbFunctions {
    private JsonbFunctions() {}

    public static List<Overload> all() {
        Overload contains = containment("@>", 0, 1);
        Overload exists = define("?", JSONB, TEXT)
                .returns(BOOLEAN, in -> JsonbContainment.hasKey(in.bytes(0), in.bytes(1)))
                .total();
        Overload existsAny = define("?|", JSONB, TEXT_ARRAY)
                .returns(BOOLEAN, in -> keys(in).stream().anyMatch(key -> JsonbContainment.hasKey(in.bytes(0), key)))
                .total();
        Overload existsAll = define("?&", JSONB, TEXT_ARRAY)
                .returns(BOOLEAN, in -> keys(in).stream().allMatch(key -> JsonbContainment.hasKey(in.bytes(0), key)))
                .total();
        return List.of(
                contains,
                contains.named("jsonb_contains"),
                containment("<@", 1, 0),
                exists,
                exists.named("jsonb_exists"),
                existsAny,
                existsAny.named("jsonb_exists_any"),
                existsAll,
                existsAll.named("jsonb_exists_all"),
                define("||", JSONB, JSONB)
                        .returns(JSONB, in -> JsonbEdits.concatenate(in.bytes(0), in.bytes(1)))
                        .total(),
                define("-", JSONB, TEXT)
                        .returns(JSONB, in -> JsonbEdits.withoutKeys(in.bytes(0), List.of(in.bytes(1)))),
                define("-", JSONB, TEXT_ARRAY).returns(JSONB, in -> JsonbEdits.withoutKeys(in.bytes(0), keys(in))),
                define("-", JSONB, INTEGER).returns(JSONB, in -> JsonbEdits.withoutElement(in.bytes(0), in.integer(1))),
                define("#-", JSONB, TEXT_ARRAY)
                        .returns(
                                JSONB,
                                in -> JsonbPathEdit.apply(
                                        in.bytes(0), in.elements(1), JsonbPathEdit.Action.DELETE, new byte[0])),
                edit("jsonb_set", "true", JsonbPathEdit.Action.SET, JsonbPathEdit.Action.REPLACE),
                edit("jsonb_insert", "false", JsonbPathEdit.Action.INSERT_AFTER, JsonbPathEdit.Action.INSERT_BEFORE),
                define("jsonb_pretty", JSONB).returns(TEXT, in -> JsonRewriter.indented(in.bytes(0))));
    }

    /** It fails only for a part that is nested deeper than any literal can be. */
    private static Overload containment(String symbol, int whole, int part) {
        return define(symbol, JSONB, JSONB)
                .returns(BOOLEAN, in -> JsonbContainment.contains(in.bytes(whole), in.bytes(part)))
                .totalIf(operands -> operands.get(part) instanceof Expression.Literal);
    }

    private static Overload edit(
            String name, String defaultFlag, JsonbPathEdit.Action ifTrue, JsonbPathEdit.Action ifFalse) {
        return define(name, JSONB, TEXT_ARRAY, JSONB, BOOLEAN)
                .withDefaults(defaultFlag)
                .returns(
                        JSONB,
                        in -> JsonbPathEdit.apply(
                                in.bytes(0), in.elements(1), in.truth(3) ? ifTrue : ifFalse, in.bytes(2)));
    }

    /** Those of the second argument that are not null. */
    private static List<byte[]> keys(Arguments in) {
        return in.elements(1).stream()
                .filter(Objects::nonNull)
                .map(byte[].class::cast)
                .toList();
    }
}
