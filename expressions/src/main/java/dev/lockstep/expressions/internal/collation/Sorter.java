package dev.lockstep.expressions.internal.collation;

import java.util.Arrays;
import java.util.Comparator;
import java.util.function.UnaryOperator;

/** One order of texts in UTF-8, in two forms. A comparison can stop at the first difference, so it costs far less than two keys. */
record Sorter(UnaryOperator<byte[]> keys, Comparator<byte[]> comparator) {
    static Sorter byKeys(UnaryOperator<byte[]> keys) {
        return new Sorter(keys, Comparator.comparing(keys, Arrays::compareUnsigned));
    }
}
