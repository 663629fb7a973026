"""Operations on events: recording, reading, following and summing them up."""
