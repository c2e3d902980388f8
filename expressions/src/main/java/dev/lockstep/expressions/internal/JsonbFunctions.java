package dev.lockstep.expressions.internal;

import static dev.lockstep.expressions.internal.Form.BOOLEAN;
import static dev.lockstep.expressions.internal.Form.INTEGER;
import static dev.lockstep.expressions.internal.Form.JSONB;
import static dev.lockstep.expressions.internal.Form.TEXT;
import static dev.lockstep.expressions.internal.Form.TEXT_ARRAY;
import static dev.lockstep.expressions.internal.Signature.define;

import dev.lockstep.expressions.internal.document.Containment;
import dev.lockstep.expressions.internal.document.Edits;
import dev.lockstep.expressions.internal.document.PathEdit;
import dev.lockstep.expressions.internal.document.Respelling;
import java.util.List;
import java.util.Objects;

/** The tests and edits that only jsonb has. */
final class JsonbFunctions {
    private JsonbFunctions() {}

    static List<Overload> all() {
        Overload contains = containment("@>", 0, 1);
        Overload exists = define("?", JSONB, TEXT)
                .returns(BOOLEAN, in -> Containment.hasKey(in.bytes(0), in.bytes(1)))
                .total();
        Overload existsAny = define("?|", JSONB, TEXT_ARRAY)
                .returns(BOOLEAN, in -> keys(in).stream().anyMatch(key -> Containment.hasKey(in.bytes(0), key)))
                .total();
        Overload existsAll = define("?&", JSONB, TEXT_ARRAY)
                .returns(BOOLEAN, in -> keys(in).stream().allMatch(key -> Containment.hasKey(in.bytes(0), key)))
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
                        .returns(JSONB, in -> Edits.concatenate(in.bytes(0), in.bytes(1)))
                        .total(),
                define("-", JSONB, TEXT).returns(JSONB, in -> Edits.withoutKeys(in.bytes(0), List.of(in.bytes(1)))),
                define("-", JSONB, TEXT_ARRAY).returns(JSONB, in -> Edits.withoutKeys(in.bytes(0), keys(in))),
                define("-", JSONB, INTEGER).returns(JSONB, in -> Edits.withoutElement(in.bytes(0), in.integer(1))),
                define("#-", JSONB, TEXT_ARRAY)
                        .returns(
                                JSONB,
                                in -> PathEdit.apply(in.bytes(0), in.elements(1), PathEdit.Action.DELETE, new byte[0])),
                edit("jsonb_set", "true", PathEdit.Action.SET, PathEdit.Action.REPLACE),
                edit("jsonb_insert", "false", PathEdit.Action.INSERT_AFTER, PathEdit.Action.INSERT_BEFORE),
                define("jsonb_pretty", JSONB).returns(TEXT, in -> Respelling.indented(in.bytes(0))));
    }

    /** It fails only for a part that is nested deeper than any literal can be. */
    private static Overload containment(String symbol, int whole, int part) {
        return define(symbol, JSONB, JSONB)
                .returns(BOOLEAN, in -> Containment.contains(in.bytes(whole), in.bytes(part)))
                .totalIf(operands -> operands.get(part) instanceof Expression.Literal);
    }

    private static Overload edit(String name, String defaultFlag, PathEdit.Action ifTrue, PathEdit.Action ifFalse) {
        return define(name, JSONB, TEXT_ARRAY, JSONB, BOOLEAN)
                .withDefaults(defaultFlag)
                .returns(
                        JSONB,
                        in -> PathEdit.apply(in.bytes(0), in.elements(1), in.truth(3) ? ifTrue : ifFalse, in.bytes(2)));
    }

    /** Those of the second argument that are not null. */
    private static List<byte[]> keys(Arguments in) {
        return in.elements(1).stream()
                .filter(Objects::nonNull)
                .map(byte[].class::cast)
                .toList();
    }
}
