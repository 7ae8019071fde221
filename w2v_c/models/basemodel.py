"""The base of the topic models, under the name that packages built on gensim import for annotations."""

from ._transform import TopicModel

BaseTopicModel = TopicModel
