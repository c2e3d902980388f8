package dev.lockstep.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flows as editors, web pages and accidents leave them. */
class SavedFlowsTest {
    private static final List<String> STRAYS = List.of(
            "'",
            "\"",
            "$$",
            "/*",
            "--",
            "(",
            ")",
            "[",
            ";",
            ".",
            "\\",
            "\0",
            "\uD800",
            "E'\\u",
            "1e",
            "99999999999",
            "(".repeat(5000),
            " CREATE RULE ",
            " CREATE FUNCTION f() BEGIN ATOMIC ",
            " CREATE DOMAIN ",
            " CREATE COLLATION ",
            " INHERITS (a) ",
            " OF pair ",
            " REPLICA IDENTITY USING INDEX ",
            "; SELECT pg_catalog.set_config();");

    @ParameterizedTest
    @ValueSource(strings = {"\u00A0", "\u200B", "\u3000", "\uFEFF", "\r", "\r\n", " -- note\r", "\n\\connect shop\n"})
    void anythingBlankPartsWordsAndStaysInStrings(String blank) {
        String view = "CREATE MATERIALIZED VIEW v AS SELECT id, '%s' AS s FROM orders;";

        Flow flow = Flow.parse(view.replace(" ", blank).formatted("\u00A0") + "\u001A", "flow.sql");

        assertThat(flow.views().get(0).sameAs(Scripts.view("SELECT id, '\u00A0' AS s FROM orders")))
                .isTrue();
        assertThat(flow.views().get(0).sameAs(Scripts.view("SELECT id, ' ' AS s FROM orders")))
                .isFalse();
    }

    @Test
    void whatCannotBeSeenIsNamed() {
        assertThatThrownBy(() -> Scripts.view("\u001B[1mSELECT 1")).hasMessageContaining("U+001B");
        assertThatThrownBy(() -> Scripts.view("SELECT cafe\u0301 FROM (SELECT 1 AS caf\u00E9) t")
                        .plan(Scripts.CATALOG))
                .hasMessageContaining("accents");
    }

    @Test
    void aCommentOfAnyLengthIsPassedOver() {
        String comment = "/* " + "é😀*\n".repeat(100_000) + " */";

        assertThat(Flow.parse(comment + "CREATE TABLE `a` (`id` int " + comment + ");", "flow.sql")
                        .tables())
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"declarations.txt", "mysqldump.txt"})
    void aDamagedFlowIsReadOrRefusedWithItsPlace(String file) {
        List<List<String>> flows = Scripts.paragraphs(file)
                .map(flow -> flow
                        + "\nCREATE MATERIALIZED VIEW v (n) AS SELECT count(*) FROM a; CREATE UNIQUE INDEX ON v (n);")
                .map(flow -> List.of(flow.split("(?<=[ (\n])|(?=[,;)])")))
                .toList();
        int read = 0;
        int seeds = Integer.getInteger("seeds", 1000);
        for (int seed = 0; seed < seeds; seed++) {
            String text = damaged(flows, new Random(seed));
            try {
                Flow.parse(text, "flow.sql");
                read++;
            } catch (LockstepException e) {
                assertThat(e.code().errorClass()).as(text).isEqualTo(ErrorClass.REFUSED);
                assertThat(e.facts()).as(text).containsKey(Fact.LINE);
            } catch (RuntimeException | StackOverflowError e) {
                throw new AssertionError(text, e);
            }
        }
        assertThat(read).isStrictlyBetween(0, seeds);
    }

    private static String damaged(List<List<String>> flows, Random random) {
        List<String> words = new ArrayList<>(flows.get(random.nextInt(flows.size())));
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            int at = random.nextInt(words.size());
            words.subList(at, Math.min(words.size(), at + random.nextInt(4))).clear();
            List<String> from = random.nextInt(4) == 0 ? STRAYS : flows.get(random.nextInt(flows.size()));
            int start = random.nextInt(from.size());
            words.addAll(at, from.subList(start, Math.min(from.size(), start + random.nextInt(4))));
        }
        return String.join("", words);
    }
}
