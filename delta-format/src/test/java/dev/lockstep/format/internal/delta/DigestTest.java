package dev.lockstep.format.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class DigestTest {
    private static final BigInteger MODULUS = BigInteger.ONE.shiftLeft(128);

    @Property(seed = "1")
    void sumsWrapAround128Bits(@ForAll long a, @ForAll long b, @ForAll long c, @ForAll long d) {
        Digest x = new Digest(a, b);
        Digest y = new Digest(c, d);
        long factor = c >>> 1;

        assertThat(number(x.plus(y))).isEqualTo(number(x).add(number(y)).mod(MODULUS));
        assertThat(number(x.minus(y))).isEqualTo(number(x).subtract(number(y)).mod(MODULUS));
        assertThat(number(x.times(factor)))
                .isEqualTo(number(x).multiply(BigInteger.valueOf(factor)).mod(MODULUS));
    }

    @Test
    void theResultDigestForgetsHistoryAndTheChainDoesNot() {
        byte[] a = {1};
        byte[] b = {2};
        Totals direct = totals(totals(Totals.NONE, 0), 2, Change.of(b, 1));
        Totals detour = totals(totals(Totals.NONE, 0, Change.of(a, 1)), 2, new Change(a, b, 1));

        assertThat(detour.digest()).isEqualTo(direct.digest());
        assertThat(detour.rows()).isEqualTo(1);
        assertThat(detour.chain()).isNotEqualTo(direct.chain());
    }

    private static Totals totals(Totals previous, long revision, Change... changes) {
        DeltaDigester digester = new DeltaDigester();
        Stream.of(changes).forEach(digester::add);
        return digester.applyTo(previous, revision);
    }

    @Test
    void aRowOfNullsCountsHoweverManyTheyAre() {
        for (int columns = 0; columns <= 1600; columns++) {
            assertThat(Digest.of(new byte[columns])).as("%d columns", columns).isNotEqualTo(Digest.ZERO);
        }
    }

    private static BigInteger number(Digest digest) {
        return new BigInteger(digest.toString(), 16);
    }
}
