package dev.lockstep.format.internal.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class KeyWriterTest {
    @Property(seed = "1")
    void integersOrderAsNumbers(@ForAll long a, @ForAll long b) {
        assertThat(order(key -> key.putLong(a), key -> key.putLong(b))).isEqualTo(Integer.signum(Long.compare(a, b)));
    }

    @Property(seed = "2")
    void decimalsOrderByValueWhateverTheirScale(@ForAll("decimals") BigDecimal a, @ForAll("decimals") BigDecimal b) {
        assertThat(order(key -> key.putDecimal(a), key -> key.putDecimal(b))).isEqualTo(a.compareTo(b));
        assertThat(order(key -> key.putDecimal(a), key -> key.putDecimal(a.setScale(a.scale() + 3))))
                .isZero();
    }

    @Property(seed = "3")
    void aNarrowDecimalHasTheKeyOfItsWideForm(@ForAll long unscaled) {
        assertThat(order(key -> key.putDecimal(unscaled, 2), key -> key.putDecimal(BigDecimal.valueOf(unscaled, 2))))
                .isZero();
    }

    @Property(seed = "4")
    void bytesOrderUnsigned(@ForAll("awkwardBytes") byte[] a, @ForAll("awkwardBytes") byte[] b) {
        assertThat(order(key -> key.putBytes(a), key -> key.putBytes(b)))
                .isEqualTo(Integer.signum(Arrays.compareUnsigned(a, b)));
    }

    @Test
    void aByteIsEscapedWhereverItStandsInALongValue() {
        for (int at = 0; at < 20; at++) {
            for (int value = 0; value < 256; value++) {
                byte[] bytes = new byte[20];
                Arrays.fill(bytes, (byte) 0x82);
                bytes[at] = (byte) value;
                KeyWriter key = new KeyWriter();
                key.putBytes(bytes);
                String cell = value < 2 ? "010" + (value + 1) : HexFormat.of().toHexDigits((byte) value);
                assertThat(HexFormat.of().formatHex(key.finish()))
                        .isEqualTo("01" + "82".repeat(at) + cell + "82".repeat(19 - at) + "00");
            }
        }
    }

    @Test
    void nullComesFirstAndNanLast() {
        List<Double> floats = List.of(
                Double.NEGATIVE_INFINITY, -1.5, -Double.MIN_VALUE, 0.0, 2.0, Double.POSITIVE_INFINITY, Double.NaN);
        List<Number> numerics = List.of(
                Double.NEGATIVE_INFINITY,
                new BigDecimal("-1e400"),
                BigDecimal.ZERO,
                new BigDecimal("1e400"),
                Double.POSITIVE_INFINITY,
                Double.NaN);

        assertAscendingAfterNull(floats, KeyWriter::putDouble);
        assertAscendingAfterNull(numerics, KeyWriter::putDecimal);
        assertAscendingAfterNull(List.of(Long.MIN_VALUE, Long.MAX_VALUE), KeyWriter::putLong);
        assertThat(order(key -> key.putDouble(0.0), key -> key.putDouble(-0.0))).isZero();
    }

    private static <T> void assertAscendingAfterNull(List<T> values, BiConsumer<KeyWriter, T> put) {
        Consumer<KeyWriter> previous = KeyWriter::putNull;
        for (T value : values) {
            Consumer<KeyWriter> next = key -> put.accept(key, value);
            assertThat(order(previous, next)).as("before %s", value).isEqualTo(-1);
            previous = next;
        }
    }

    /** Also checks that a second column cannot overturn the order of the first. */
    private static int order(Consumer<KeyWriter> a, Consumer<KeyWriter> b) {
        int alone = Integer.signum(Arrays.compareUnsigned(key(a), key(b)));
        int followed = Arrays.compareUnsigned(
                key(a.andThen(key -> key.putLong(Long.MAX_VALUE))), key(b.andThen(KeyWriter::putNull)));
        assertThat(Integer.signum(followed)).isEqualTo(alone == 0 ? 1 : alone);
        return alone;
    }

    private static byte[] key(Consumer<KeyWriter> columns) {
        KeyWriter writer = new KeyWriter();
        columns.accept(writer);
        return writer.finish();
    }

    @Provide
    Arbitrary<BigDecimal> decimals() {
        Arbitrary<BigInteger> unscaled = Arbitraries.oneOf(
                Arbitraries.integers().between(-1100, 1100).map(BigInteger::valueOf),
                Arbitraries.bigIntegers().between(BigInteger.TEN.pow(30).negate(), BigInteger.TEN.pow(30)));
        return unscaled.flatMap(
                digits -> Arbitraries.integers().between(0, 5).map(scale -> new BigDecimal(digits, scale)));
    }

    @Provide
    Arbitrary<byte[]> awkwardBytes() {
        return Arbitraries.of((byte) 0, (byte) 1, (byte) 2, (byte) 0xFF)
                .array(byte[].class)
                .ofMaxSize(4);
    }
}
