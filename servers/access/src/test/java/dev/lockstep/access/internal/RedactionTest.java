package dev.lockstep.access.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.sql.internal.QueryStatement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RedactionTest {
    @ParameterizedTest
    @EnumSource(names = {"FILE", "SOURCE", "SLOT", "SINK", "TOPIC"})
    void neitherTheMessageNorTheRemedyTellsOfTheStoresSurroundings(Fact fact) {
        LockstepException error = ErrorCode.STORAGE_FAILED
                .error("cannot read secret")
                .with(fact, "secret")
                .with(Fact.REMEDY, "mend secret")
                .with(Fact.VIEW, "revenue");

        assertThat(Redaction.of(error, new Principal("owner", List.of(Right.ALL))))
                .isSameAs(error);
        assertThat(Redaction.of(error, Principal.ANYONE).report()).doesNotContain("secret");
        assertThat(Redaction.of(error, Principal.NOBODY).report())
                .contains("STORAGE_FAILED", "revenue")
                .doesNotContain("secret");
    }

    @Test
    void aFaultInTheCallersOwnQueryIsToldInFull() {
        LockstepException error =
                catchThrowableOfType(LockstepException.class, () -> QueryStatement.parse("SELECT (1"));

        assertThat(Redaction.of(error, Principal.NOBODY)).isSameAs(error);
        assertThat(Redaction.of(error, Principal.ANYONE)).isSameAs(error);
    }
}
