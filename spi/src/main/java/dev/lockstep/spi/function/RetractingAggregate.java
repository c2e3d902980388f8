package dev.lockstep.spi.function;

import dev.lockstep.format.Row;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that can take a row back, so that a change costs one call and not a pass over its group. It works with {@code
 * GROUP BY}, {@code FILTER} and {@code OVER}, and with {@code DISTINCT} if it has one parameter.
 *
 * <pre>{@code
 * public final class BitXor implements RetractingAggregate<Long> {
 *     public String name() { return "xor_all"; }
 *     public String version() { return "1"; }
 *     public List<SqlColumn> parameters() { return List.of(SqlType.BIGINT.column("value")); }
 *     public SqlType<Long> result() { return SqlType.BIGINT; }
 *
 *     public Accumulator<Long> newAccumulator() {
 *         return new Accumulator<>() {
 *             private long bits;
 *
 *             public void add(Row arguments, long weight) {
 *                 bits ^= weight % 2 == 0 ? 0 : arguments.getLong("value");
 *             }
 *             public Long result() { return bits; }
 *             public void write(DataOutput out) throws IOException { out.writeLong(bits); }
 *             public void read(DataInput in) throws IOException { bits = in.readLong(); }
 *         };
 *     }
 * }
 * }</pre>
 *
 * <p>As with {@code sum}, a row with a null argument is skipped, and the result over no rows is null. The rules of {@link
 * UserFunction} apply.
 *
 * @param <R> the Java class of the result
 */
public non-sealed interface RetractingAggregate<R> extends UserFunction {
    /** The arguments in their order, at least one. */
    List<SqlColumn> parameters();

    /** The type of the result. */
    SqlType<R> result();

    /** An accumulator that has seen no row. */
    Accumulator<R> newAccumulator();

    /**
     * The running total of one group or window frame. One thread uses it at a time.
     *
     * <p>Its result must depend only on the net weight of each row, and never on the order of the calls. So add with {@code
     * long} or {@code BigDecimal}: with {@code double}, adding a value and taking it back does not restore the sum. It is read
     * and written whole when its group changes, so keep it small.
     *
     * @param <R> the Java class of the result
     */
    interface Accumulator<R> {
        /**
         * Adds copies of a row, or takes them back if the weight is negative. No row is taken back that was
         * not added. Throw only for arguments that are bad by themselves.
         */
        void add(Row arguments, long weight);

        /** The result so far, which may be null. This must not change the accumulator. Throw here if the total is bad. */
        @Nullable
        R result();

        /** Writes all that {@link #read} needs. */
        void write(DataOutput out) throws IOException;

        /** Restores, in a new accumulator, what {@link #write} wrote. */
        void read(DataInput in) throws IOException;
    }
}
