package dev.lockstep.sql.internal;

import dev.lockstep.format.internal.collation.Collation;
import java.util.List;

/** The kinds of default collation that a database can have. */
public enum DatabaseLocale {
    UNICODE("", Collation.Provider.BUILTIN, "C.UTF-8"),
    C("TEMPLATE template0 LOCALE 'C'", Collation.Provider.LIBC, "C"),
    LIBC("TEMPLATE template0 LOCALE 'en_US.UTF-8'", Collation.Provider.LIBC, "en_US.UTF-8"),
    ICU("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'", Collation.Provider.ICU, "en-US");

    /** With changes of the clocks in both hemispheres, at midnight and by half an hour, and as POSIX writes them. */
    public static final List<String> ZONES = List.of(
            "Europe/Berlin",
            "America/New_York",
            "Australia/Lord_Howe",
            "America/Havana",
            "Asia/Kathmandu",
            "UTC",
            "-7.5",
            "AAA-1BBB,M3.5.0,M10.5.0/3");

    public final String options;
    private final Collation.Provider provider;
    private final String locale;

    DatabaseLocale(String options, Collation.Provider provider, String locale) {
        this.options = options;
        this.provider = provider;
        this.locale = locale;
    }

    public Collation collation() {
        return Collation.of(locale, provider, locale);
    }
}
