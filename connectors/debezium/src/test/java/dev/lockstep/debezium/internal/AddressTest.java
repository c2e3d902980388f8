package dev.lockstep.debezium.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressTest {
    @Test
    void readsTheUrlsThatPsqlReads() {
        assertThat(Address.parse("postgres://ann@db_1.example:6543/shop"))
                .isEqualTo(new Address("ann", "db_1.example", 6543, "shop"));
        assertThat(Address.parse("postgresql://a%40b@[::1]/my%20c++"))
                .isEqualTo(new Address("a@b", "[::1]", 5432, "my c++"));
        assertThat(Address.parse("postgres://ann@localhost").database()).isEqualTo("ann");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://ann:sesame@localhost/shop",
                "postgres://ann:sesame/1@localhost/shop",
                "postgres://ann@localhost/shop?password=sesame"
            })
    void refusesAPasswordWithoutRepeatingIt(String url) {
        assertThat(Rig.refusal(ErrorCode.BAD_ARGUMENT, () -> Address.parse(url)).report())
                .contains("PGPASSWORD")
                .doesNotContain("sesame");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://",
                "mysql://localhost/shop",
                "postgres://localhost:99999/shop",
                "postgres://localhost/%zz",
                "postgres://localhost/shop?x=1"
            })
    void refusesAnythingElseAndShowsTheForm(String url) {
        assertThat(Rig.refusal(ErrorCode.BAD_ARGUMENT, () -> Address.parse(url)))
                .hasMessageContaining("user@host");
    }
}
