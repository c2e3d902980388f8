package dev.lockstep.format.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.row.RowWriter;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class RevisionAssemblerTest {
    private static final byte[] NORTH = RowWriter.rowOf(List.of(1L));
    private static final byte[] SOUTH = RowWriter.rowOf(List.of(2L));

    private final List<Change> stored = new ArrayList<>();
    private final RevisionAssembler assembler = new RevisionAssembler(Totals.NONE, stored::add);

    private long append(long revision, Change... changes) {
        Iterator<Change> rest = List.of(changes).iterator();
        return assembler.append(revision, () -> rest.hasNext() ? rest.next() : null);
    }

    @Test
    void onlyRevisionZeroJoinsTheChainWithoutAChange() {
        append(0);
        Totals first = assembler.totals();
        append(1);

        assertThat(first.lastChanged()).isZero();
        assertThat(first.chain()).isNotEqualTo(Digest.ZERO);
        assertThat(assembler.totals()).isEqualTo(first);
    }

    @Test
    void theTotalsAreThoseOfTheRowsThatAreLeft() {
        assertThat(append(0, Change.of(NORTH, 3))).isEqualTo(3);
        assertThat(append(4, Change.of(NORTH, -3), Change.of(SOUTH, 1))).isEqualTo(4);

        assertThat(assembler.totals().lastChanged()).isEqualTo(4);
        assertThat(assembler.totals().rows()).isEqualTo(1);
        assertThat(assembler.totals().digest()).isEqualTo(Digest.of(SOUTH));
    }

    @Test
    void aRevisionThatComesAgainIsPassedOver() {
        append(0, Change.of(NORTH, 1));

        assertThat(append(0, Change.of(NORTH, 1))).isZero();
        assertThat(stored).hasSize(1);
    }
}
