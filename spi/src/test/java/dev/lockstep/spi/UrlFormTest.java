package dev.lockstep.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlFormTest {
    private static final UrlForm DATABASE = UrlForm.of("database", "db://user@host:port/name")
            .withAlias("database")
            .withUser()
            .withHost()
            .withParameters(List.of("mode", "size"))
            .withPasswordIn("DB_PASSWORD");
    private static final UrlForm CLUSTER =
            UrlForm.of("cluster", "cluster://host:port/pattern").withHosts();
    private static final UrlForm FILE = UrlForm.of("journal", "journal:///path");

    @Test
    void aUrlIsSplitAndPercentDecoded() {
        ConnectorUrl url = DATABASE.parse("database://app%40corp@db.local:5432/a%20b+c?mode=x%26y&size=7");

        assertThat(url.scheme()).isEqualTo("database");
        assertThat(url.user()).contains("app@corp");
        assertThat(url.hosts()).containsExactly(new ConnectorUrl.Host("db.local", OptionalInt.of(5432)));
        assertThat(url.path()).contains("a b+c");
        assertThat(url.parameters()).isEqualTo(Map.of("mode", "x&y", "size", "7"));
        assertThat(DATABASE.parse("db://host/").path()).isEmpty();
    }

    @Test
    void severalHostsAndARegularExpressionStayAsTyped() {
        ConnectorUrl url = CLUSTER.parse("cluster://one:9092,[::1]:9093,three/shop\\.(a|b)[%+]");

        assertThat(url.hosts()).extracting(ConnectorUrl.Host::name).containsExactly("one", "[::1]", "three");
        assertThat(url.rawPath()).isEqualTo("shop\\.(a|b)[%+]");
        assertThat(url).hasToString("cluster://one:9092,[::1]:9093,three/shop\\.(a|b)[%+]");
    }

    @ParameterizedTest
    @CsvSource({
        "journal:///var/a%20b, /var/a b",
        "journal://near/by, near/by",
        "journal:near/by, near/by",
        "journal:///data/12:00/me@work, /data/12:00/me@work"
    })
    void withoutHostsAllIsThePath(String url, String path) {
        assertThat(FILE.parse(url).path()).contains(path);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "db://app:hunter2@host/shop",
                "db://app:hun/ter2@host/shop",
                "db://app:hun?ter2@host/shop",
                "db://app@corp:hunter2@host/shop",
                "db://host/shop?password=hunter2",
                "db://host/shop?mode=x&sslpassword=hunter2"
            })
    void aPasswordIsRefusedAndNotRepeated(String url) {
        assertThatThrownBy(() -> DATABASE.parse(url))
                .hasMessageContaining("DB_PASSWORD")
                .hasMessageNotContaining("ter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "other://host/secret",
                "db:host/secret",
                "db:///secret",
                "db://one,two/secret",
                "db://host:0/secret",
                "db://host:65536/secret",
                "db://a%zz@host/secret",
                "db://host/shop?secret",
                "db://host/secret?mode=",
                "db://host/secret?mode=a&mode=b",
                "db://host/shop?token=secret"
            })
    void aMalformedUrlGetsTheUsageAndIsNotRepeated(String url) {
        assertThatThrownBy(() -> DATABASE.parse(url))
                .isInstanceOfSatisfying(
                        LockstepException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.BAD_ARGUMENT))
                .hasMessageContaining("db://user@host:port/name")
                .hasMessageContaining("mode, size")
                .hasMessageNotContaining("secret");
    }

    @Test
    void aUserIsRefusedWhereTheFormHasNone() {
        assertThatThrownBy(() -> CLUSTER.parse("cluster://app@one:1/x")).hasMessageContaining("a cluster URL is");
    }

    @Test
    void typedParametersAreCheckedAndHaveDefaults() {
        ConnectorUrl given = DATABASE.parse("db://host?mode=fast&size=7");
        ConnectorUrl bare = DATABASE.parse("db://host");

        assertThat(given.number("size", 1, 7, 3)).isEqualTo(7);
        assertThat(bare.number("size", 1, 7, 3)).isEqualTo(3);
        assertThat(given.choice("mode", List.of("safe", "fast"))).isEqualTo("fast");
        assertThat(bare.choice("mode", List.of("safe", "fast"))).isEqualTo("safe");
        assertThatThrownBy(() -> given.number("size", 1, 6, 3))
                .hasMessageContaining("size must be a number from 1 to 6");
        assertThatThrownBy(() -> given.number("mode", 1, 6, 3)).hasMessageContaining("mode must be a number");
        assertThatThrownBy(() -> given.choice("mode", List.of("a", "b"))).hasMessageContaining("mode must be a or b");
    }
}
