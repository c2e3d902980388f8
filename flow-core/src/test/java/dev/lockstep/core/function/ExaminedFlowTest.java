package dev.lockstep.core.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.FlowDefinition;
import dev.lockstep.spi.function.SqlType;
import org.junit.jupiter.api.Test;

class ExaminedFlowTest {
    @Test
    void aFlowIsExplainedAndCheckedWithFunctionsFromCode() {
        FlowDefinition flow = FlowDefinition.of("""
                CREATE TABLE notes (id int PRIMARY KEY, body text);
                CREATE MATERIALIZED VIEW loud AS SELECT id, shout(body) FROM notes""");
        FlowDefinition withShout =
                flow.examinedWith(new TestScalar<>("shout", SqlType.TEXT, SqlType.TEXT, body -> body + "!"));

        assertThat(flow.check())
                .singleElement()
                .satisfies(finding -> assertThat(finding.report()).contains("shout"));
        assertThat(withShout.check()).isEmpty();
        assertThat(withShout.explain())
                .singleElement()
                .satisfies(plan -> assertThat(plan.text()).contains("shout"));
    }
}
