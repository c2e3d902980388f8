package dev.lockstep.mysql.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.source.SourceConnector;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A bad URL or property is refused before anything connects. */
class MySqlSourceProviderTest {
    private static String refusalOf(String url, Map<String, String> properties) {
        LockstepException refusal = catchThrowableOfType(
                LockstepException.class,
                () -> SourceConnector.of(url, ConnectorOptions.none().withProperties(properties)));
        assertThat(refusal.code()).isEqualTo(ErrorCode.BAD_ARGUMENT);
        return refusal.report();
    }

    @ParameterizedTest
    @CsvSource({
        "mysql://root:secret@127.0.0.1/shop, MYSQL_PWD",
        "mariadb://root:secret@127.0.0.1/shop, MYSQL_PWD",
        "mysql://127.0.0.1/shop/secret, user@host",
        "mysql://127.0.0.1/shop?sslmode=maybe, verify-full",
        "mysql://127.0.0.1/shop?allowPublicKeyRetrieval=maybe, true or false"
    })
    void aBadUrlIsRefusedAndNotRepeated(String url, String hint) {
        assertThat(refusalOf(url, Map.of())).contains(hint).doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource({
        "gtid.source.excludes, x",
        "connect.keep.alive, true",
        "table.include.list, x",
        "schema.history.internal, x"
    })
    void aPropertyThatWouldBreakAPromiseIsRefused(String name, String value) {
        assertThat(refusalOf("mysql://127.0.0.1/shop", Map.of(name, value))).contains(name);
    }
}
