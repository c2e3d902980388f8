package dev.lockstep.format.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class JavaValuesTest {
    private static final Type BIGINT = Type.of(Kind.BIGINT);

    @Test
    void anIntegerColumnTakesAWholeNumberOfAnyClass() {
        for (Number thousand :
                List.<Number>of(1000, 1000.0, 1000f, new BigDecimal("1000.00"), new BigDecimal("1E+3"))) {
            assertThat(JavaValues.exact(BIGINT, thousand)).isEqualTo(1000L);
        }
        assertThat(JavaValues.exact(BIGINT, new BigDecimal("0.00"))).isEqualTo(0L);
        assertThat(JavaValues.exact(BIGINT, -9_007_199_254_740_991.0)).isEqualTo(-9_007_199_254_740_991L);
    }

    @Test
    void itRefusesAFractionAndANumberThatMayHaveBeenRounded() {
        for (Number number : List.<Number>of(
                2.5, new BigDecimal("2.50"), Double.NaN, 0x1p53, 0x1p24f, new BigDecimal("1E+999999999"))) {
            assertThatThrownBy(() -> JavaValues.exact(BIGINT, number)).isInstanceOf(LockstepException.class);
        }
    }

    @Test
    void halfASurrogatePairIsRefusedAndNotStoredAsAQuestionMark() {
        String smile = "a\uD83D\uDE00";

        assertThat(JavaValues.exact(Type.TEXT, smile))
                .isEqualTo(new byte[] {'a', (byte) 0xF0, (byte) 0x9F, (byte) 0x98, (byte) 0x80});
        for (Object broken : List.of(smile.substring(0, 2), smile.substring(2), smile.charAt(1))) {
            assertThatThrownBy(() -> JavaValues.exact(Type.TEXT, broken)).hasMessageContaining("half a surrogate pair");
        }
    }
}
