"""From camera messages and speech to answers, without rclpy, so that the node and bag replay agree.

Messages are duck-typed: rclpy's and rosbags' both work. Times are integer nanoseconds, and nothing here
reads a clock.

    history, answerer = History(), Answerer(engine)
    history.add_image("exo", message, now)
    question = Question("what is that", now)
    reply = answerer.answer(question, history.moments(now, question.stamp))
"""
