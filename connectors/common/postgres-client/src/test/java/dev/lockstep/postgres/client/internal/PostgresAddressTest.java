package dev.lockstep.postgres.client.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresAddressTest {
    private static String refusalOf(String url) {
        LockstepException refusal = catchThrowableOfType(LockstepException.class, () -> PostgresAddress.parse(url));
        assertThat(refusal.code()).isEqualTo(ErrorCode.BAD_ARGUMENT);
        return refusal.report();
    }

    @Test
    void readsTheUrlsThatPsqlReads() {
        assertThat(PostgresAddress.parse("postgres://ann@db_1.example:6543/shop"))
                .extracting(
                        PostgresAddress::user, PostgresAddress::host, PostgresAddress::port, PostgresAddress::database)
                .containsExactly("ann", "db_1.example", 6543, "shop");
        assertThat(PostgresAddress.parse("postgresql://a%40b@[::1]/my%20c++"))
                .extracting(
                        PostgresAddress::user, PostgresAddress::host, PostgresAddress::port, PostgresAddress::database)
                .containsExactly("a@b", "[::1]", 5432, "my c++");
        assertThat(PostgresAddress.parse(
                        "postgres://ann@a:5433,[::1]:5434,c/shop?target_session_attrs=read-write&connect_timeout=3"))
                .hasToString("postgres://ann@a:5433,[::1]:5434,c:5432/shop");
        assertThat(PostgresAddress.parse("postgres://ann@localhost").database()).isEqualTo("ann");
    }

    @Test
    void onlyTheParametersOfTlsReachTheDriver() {
        PostgresAddress address =
                PostgresAddress.parse("postgres://ann@localhost/shop?schema=a%26b&sslcert=/my%20cert", "schema");

        assertThat(address.parameters()).containsEntry("schema", "a&b");
        assertThat(address.login()).containsEntry("sslcert", "/my cert").doesNotContainKey("schema");
        assertThat(address).hasToString("postgres://ann@localhost:5432/shop");
    }

    @Test
    void theEnvironmentGivesWhatTheUrlLeavesOut() {
        assertThat(PostgresTls.settings(
                        Map.of("sslcert", "mine"), Map.of("PGSSLMODE", "verify-full", "PGSSLCERT", "other")))
                .isEqualTo(Map.of("sslmode", "verify-full", "sslcert", "mine"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://ann:sesame@localhost/shop",
                "postgres://ann:sesame/1@localhost/shop",
                "postgres://ann@localhost/shop?password=sesame",
                "postgres://ann@localhost/shop?sslmode=require&sslpassword=sesame"
            })
    void refusesAPasswordWithoutRepeatingIt(String url) {
        assertThat(refusalOf(url)).contains("PGPASSWORD").doesNotContain("sesame");
    }

    @Test
    void refusesAnUnknownMode() {
        assertThat(refusalOf("postgres://localhost/shop?sslmode=on")).contains("verify-full");
        assertThat(refusalOf("postgres://a,b/shop?target_session_attrs=standby"))
                .contains("primary");
        assertThat(refusalOf("postgres://a,b/shop?connect_timeout=soon")).contains("a number");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "postgres://",
                "mysql://localhost/shop",
                "postgres://localhost:99999/shop",
                "postgres://localhost,/shop",
                "postgres://localhost/%zz",
                "postgres://localhost/shop/more",
                "postgres://localhost/shop?x=1",
                "postgres://localhost/shop?schema=a",
                "postgres://localhost/shop?sslmode",
                "postgres://localhost/shop?sslmode=require&sslmode=disable"
            })
    void refusesAnythingElseAndShowsTheForm(String url) {
        assertThat(refusalOf(url)).contains("user@host");
    }
}
