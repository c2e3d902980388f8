package dev.lockstep.expressions.internal.kernel;

import java.util.Optional;
import java.util.stream.Stream;

/** SQL's six comparisons. */
public enum Comparison {
    EQUAL("=", 0b010),
    NOT_EQUAL("<>", 0b101),
    LESS("<", 0b001),
    LESS_OR_EQUAL("<=", 0b011),
    GREATER(">", 0b100),
    GREATER_OR_EQUAL(">=", 0b110);

    private final String symbol;
    private final int truthTable;

    /** The truth table has a bit each for greater, equal and less. */
    Comparison(String symbol, int truthTable) {
        this.symbol = symbol;
        this.truthTable = truthTable;
    }

    public String symbol() {
        return symbol;
    }

    public static Optional<Comparison> of(String symbol) {
        return Stream.of(values())
                .filter(comparison -> comparison.symbol.equals(symbol))
                .findFirst();
    }

    /** The comparison that is true where this one is false. */
    public Comparison negated() {
        return withTruths(~truthTable & 0b111);
    }

    /** The same comparison with its operands swapped. */
    public Comparison mirrored() {
        return withTruths(Integer.reverse(truthTable) >>> (Integer.SIZE - 3));
    }

    private static Comparison withTruths(int truthTable) {
        return Stream.of(values())
                .filter(comparison -> comparison.truthTable == truthTable)
                .findFirst()
                .orElseThrow();
    }

    long truth(long left, long right) {
        int outcome = (left >= right ? 1 : 0) + (left > right ? 1 : 0);
        return (truthTable >> outcome) & 1;
    }
}
