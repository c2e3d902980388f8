package dev.lockstep.expressions.internal.regex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.expressions.internal.collation.TextCase;
import dev.lockstep.format.error.LockstepException;
import org.junit.jupiter.api.Test;

class RegexTest {
    @Test
    void aSearchThatRereadsALongTextForEachMatchGivesUp() {
        Regex regex = Regex.of("a.*z|a", "", TextCase.UNICODE);

        assertThat(regex.matches("a".repeat(1000), 0)).hasSize(1000);
        assertThatThrownBy(() -> regex.matches("a".repeat(1_000_000), 0).forEach(Match::end))
                .isInstanceOf(LockstepException.class)
                .hasMessageContaining("too complex for a text of this length");
    }
}
