key: shared/db
