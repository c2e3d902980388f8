package com.example.credit;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Row;
import dev.lockstep.spi.function.RetractingAggregate;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The average of some prices, each counted as often as its quantity says, to two decimal places. */
public final class WeightedAverage implements RetractingAggregate<BigDecimal> {
    @Override
    public String name() {
        return "weighted_average";
    }

    @Override
    public String version() {
        return "1";
    }

    @Override
    public List<SqlColumn> parameters() {
        return List.of(SqlType.NUMERIC.column("price"), SqlType.BIGINT.column("quantity"));
    }

    @Override
    public SqlType<BigDecimal> result() {
        return SqlType.NUMERIC;
    }

    @Override
    public Accumulator<BigDecimal> newAccumulator() {
        return new Sums();
    }

    /** Both sums are exact, so taking a row back restores them. The result's fixed scale hides that of rows that have gone. */
    private static final class Sums implements Accumulator<BigDecimal> {
        private BigDecimal amount = BigDecimal.ZERO;
        private BigDecimal quantity = BigDecimal.ZERO;

        @Override
        public void add(Row arguments, long weight) {
            BigDecimal units = BigDecimal.valueOf(arguments.getLong("quantity")).multiply(BigDecimal.valueOf(weight));
            amount = amount.add(requireNonNull(arguments.getBigDecimal("price")).multiply(units));
            quantity = quantity.add(units);
        }

        @Override
        public @Nullable BigDecimal result() {
            return quantity.signum() == 0 ? null : amount.divide(quantity, 2, RoundingMode.HALF_UP);
        }

        @Override
        public void write(DataOutput out) throws IOException {
            out.writeUTF(amount.toString());
            out.writeUTF(quantity.toString());
        }

        @Override
        public void read(DataInput in) throws IOException {
            amount = new BigDecimal(in.readUTF());
            quantity = new BigDecimal(in.readUTF());
        }
    }
}
