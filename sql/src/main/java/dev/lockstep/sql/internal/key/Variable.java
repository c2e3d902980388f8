package dev.lockstep.sql.internal.key;

import dev.lockstep.expressions.internal.collation.TextOrder;
import java.util.HashMap;
import java.util.Map;

/** Something that has a value in each row. It is equal only to itself; {@link Dependencies} holds all that is known. */
final class Variable {
    private final Map<TextOrder, Variable> keys = new HashMap<>();

    /** This text's key under a collation. */
    Variable keyIn(TextOrder order) {
        return order.isCodePoint() ? this : keys.computeIfAbsent(order, unused -> new Variable());
    }
}
